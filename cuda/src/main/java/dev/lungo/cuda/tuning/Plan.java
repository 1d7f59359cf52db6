package dev.lungo.cuda.tuning;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.work.StepShape;

/** One way to do an operation on operands of type {@code A}. */
public interface Plan<A> {
    /** Adds the work to the stream, and nothing that a capture forbids. */
    void enqueue(GpuStream stream, A operands, StepShape shape);
}
