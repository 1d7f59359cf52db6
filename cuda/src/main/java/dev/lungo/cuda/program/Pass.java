package dev.lungo.cuda.program;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Work;
import dev.lungo.graph.ir.Rows;

/** Tells the thunks what the executor's current run is for. Only the thread that runs the program touches it. */
final class Pass {
    private final GpuStream stream;
    private StepShape shape = new StepShape(0, 0, 0, 0);
    private boolean capturing;

    Pass(GpuStream stream) {
        this.stream = stream;
    }

    void begin(StepShape step, boolean isCapture) {
        shape = step;
        capturing = isCapture;
    }

    void add(Work work, Rows rows) {
        if (shape.count(rows) == 0) {
            return;
        }
        if (capturing) {
            work.repeat(stream, shape);
        } else {
            work.enqueue(stream, shape);
        }
    }
}
