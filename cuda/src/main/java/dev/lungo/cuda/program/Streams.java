package dev.lungo.cuda.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Event;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.runtime.executor.ThunkExecutor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each thunk its stream, and an event for each of the executor's edges that crosses between streams. A collective
 * goes into a second stream if some kernel neither precedes nor follows it. All else shares the first, whose products
 * take turns at the workspace anyway.
 */
final class Streams implements AutoCloseable {
    private final Context context;
    private final GpuStream main;
    private @Nullable GpuStream side;
    private final BitSet onSide = new BitSet();
    private final Map<Integer, Event> marks = new HashMap<>();
    private final List<List<Event>> waits = new ArrayList<>();

    Streams(Context context, GpuStream main) {
        this.context = context;
        this.main = main;
    }

    /** Every thunk of the second stream has a successor, so the first ends last, and a capture of it holds both. */
    void plan(ThunkExecutor executor, IntPredicate isCollective) {
        int count = executor.thunks().size();
        List<BitSet> ancestors = new ArrayList<>();
        BitSet followed = new BitSet();
        for (int thunk = 0; thunk < count; thunk++) {
            BitSet own = new BitSet();
            for (int earlier : executor.predecessors(thunk)) {
                own.set(earlier);
                own.or(ancestors.get(earlier));
                followed.set(earlier);
            }
            ancestors.add(own);
        }
        followed.stream()
                .filter(isCollective)
                .filter(thunk -> IntStream.range(0, count)
                        .anyMatch(other -> !isCollective.test(other)
                                && !ancestors.get(thunk).get(other)
                                && !ancestors.get(other).get(thunk)))
                .forEach(onSide::set);
        side = onSide.isEmpty() ? null : new GpuStream(context);
        for (int thunk = 0; thunk < count; thunk++) {
            boolean own = onSide.get(thunk);
            waits.add(executor.predecessors(thunk).stream()
                    .filter(earlier -> onSide.get(earlier) != own)
                    .map(earlier -> marks.computeIfAbsent(earlier, _ -> new Event(context)))
                    .toList());
        }
    }

    /** Also for a thunk without work, since later ones follow its predecessors through it. */
    void run(int thunk, Consumer<GpuStream> enqueue) {
        GpuStream stream = onSide.get(thunk) ? requireNonNull(side) : main;
        waits.get(thunk).forEach(stream::follow);
        enqueue.accept(stream);
        Event mark = marks.get(thunk);
        if (mark != null) {
            stream.mark(mark);
        }
    }

    /** After a step that broke off. Does not throw. */
    void drain() {
        main.drain();
        if (side != null) {
            side.drain();
        }
    }

    @Override
    public void close() {
        if (side != null) {
            side.close();
        }
        marks.values().forEach(Event::close);
    }
}
