package dev.lungo.cuda.program;

import dev.lungo.cuda.driver.CapturedGraph;
import dev.lungo.cuda.link.Log;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.ReduceOp;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The captured graphs of the steps that recur. For one thread at a time. */
final class Replays implements AutoCloseable {
    private static final int CAPACITY = 128;

    private static final int MOST_TOKENS = 128;

    record Entry(StepShape shape, CapturedGraph graph, GraphIndex index) {}

    /** The most recently used last. */
    private final List<Entry> entries = new ArrayList<>();

    private int revision;
    private boolean capturing = true;

    /** Steps of decoding requests recur, and are short enough for their launches to matter. A prompt's do neither. */
    boolean wants(StepShape shape) {
        return capturing && shape.sampled() == shape.tokens() && shape.tokens() <= MOST_TOKENS;
    }

    /** Captures no more. The graphs that it has stay in use. */
    void giveUp(RuntimeException cause) {
        capturing = false;
        Log.warn("A step could not be captured as a graph, so decoding is slower. " + cause.getMessage());
    }

    /**
     * A collective, which says whether any rank's plans have changed. NCCL needs all ranks to replay a call or none, so
     * what makes one rank drop its graphs makes all.
     */
    boolean agreeWith(ProcessGroup world, int plansRevision) {
        int[] reasons = {revision == plansRevision ? 0 : 1, capturing ? 0 : 1};
        world.run(Call.allReduce(Buffer.of(reasons), ReduceOp.MAX).labelled("graphs"));
        capturing = reasons[1] == 0;
        if (reasons[0] != 0 || !capturing) {
            close();
        }
        return reasons[0] != 0;
    }

    /** Allocates nothing. Call it only while no graph is running. */
    @Nullable
    Entry find(StepBuffer step, int shareRows, int plansRevision) {
        if (revision != plansRevision) {
            close();
            revision = plansRevision;
        }
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (entries.get(i).shape().describes(step, shareRows)) {
                entries.add(entries.remove(i));
                return entries.getLast();
            }
        }
        return null;
    }

    void add(Entry entry) {
        if (entries.size() == CAPACITY) {
            entries.removeFirst().graph().close();
        }
        entries.add(entry);
    }

    @Override
    public void close() {
        entries.forEach(entry -> entry.graph().close());
        entries.clear();
    }
}
