package dev.lungo.cuda.work;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.graph.ir.Rows;
import org.jspecify.annotations.Nullable;

/** What one thunk adds to the stream. */
public interface Work {
    /** @param rows those of its output */
    default boolean isNeeded(Rows rows, StepShape shape) {
        return shape.count(rows) > 0;
    }

    /** Chooses plans and compiles kernels as needed, so it cannot be captured. */
    default void enqueue(GpuStream stream, StepShape shape) {
        repeat(stream, shape);
    }

    /** The same launches as the last {@link #enqueue} of this shape, and nothing else. */
    void repeat(GpuStream stream, StepShape shape);

    /** The tag of the plan that it last ran, if it has a choice. */
    default @Nullable String plan() {
        return null;
    }
}
