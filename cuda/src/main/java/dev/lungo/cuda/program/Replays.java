package dev.lungo.cuda.program;

import dev.lungo.cuda.driver.CapturedGraph;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.graph.backend.StepBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The captured graphs of the steps that recur. For one thread at a time. */
final class Replays implements AutoCloseable {
    /** A graph of a large model takes about a megabyte on the GPU. */
    private static final int CAPACITY = 128;

    private static final int MOST_TOKENS = 128;

    private record Entry(StepShape shape, CapturedGraph graph) {}

    /** The most recently used last. */
    private final List<Entry> entries = new ArrayList<>();

    private int revision;

    /** Steps of decoding requests recur, and are short enough for their launches to matter. A prompt's do neither. */
    static boolean isWorthCapturing(StepShape shape) {
        return shape.sampled() == shape.tokens() && shape.tokens() <= MOST_TOKENS;
    }

    /** Allocates nothing. Call it only while no graph is running. */
    @Nullable
    CapturedGraph find(StepBuffer step, int plansRevision) {
        if (revision != plansRevision) {
            close();
            revision = plansRevision;
        }
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (entries.get(i).shape().describes(step)) {
                entries.add(entries.remove(i));
                return entries.getLast().graph();
            }
        }
        return null;
    }

    void add(StepShape shape, CapturedGraph graph) {
        if (entries.size() == CAPACITY) {
            entries.removeFirst().graph().close();
        }
        entries.add(new Entry(shape, graph));
    }

    @Override
    public void close() {
        entries.forEach(entry -> entry.graph().close());
        entries.clear();
    }
}
