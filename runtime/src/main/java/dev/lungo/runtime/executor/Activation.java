package dev.lungo.runtime.executor;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a control thunk, reusable like the frame that owns it. It runs lists until the thunk names no more.
 * After a pending list the loop goes on from the completing thread's stack, which unwinds at the next pending one.
 */
final class Activation extends Completion.Subscriber {
    private final ControlThunk thunk;
    private final Frame[] frames;
    private final Completion finished = Completion.pending();
    private @Nullable RunContext context;
    private long listsRun;
    private int current;

    Activation(ControlThunk thunk, Program[] lists) {
        this.thunk = thunk;
        frames = new Frame[lists.length];
        for (int i = 0; i < lists.length; i++) {
            frames[i] = lists[i].newFrame();
        }
    }

    Completion start(RunContext runContext) {
        context = runContext;
        listsRun = 0;
        finished.reset();
        return advance() ? Completion.done() : finished;
    }

    @Override
    void ended(@Nullable Throwable unused) {
        Throwable failure = null;
        try {
            if (!advance()) {
                return;
            }
        } catch (Throwable unreadableSelector) {
            failure = unreadableSelector;
        }
        finished.end(failure);
    }

    void describe(String prefix, List<StallReport.Entry> entries) {
        frames[current].describe(prefix, entries);
    }

    /** Returns whether the thunk has ended; if not, {@link #ended} will be called. */
    private boolean advance() {
        RunContext runContext = Objects.requireNonNull(context);
        while (!runContext.aborted()) {
            int next = thunk.nextList(listsRun++, runContext);
            if (next == ControlThunk.END) {
                break;
            }
            current = next;
            if (frames[next].start(runContext).subscribe(this)) {
                return false;
            }
        }
        return true;
    }
}
