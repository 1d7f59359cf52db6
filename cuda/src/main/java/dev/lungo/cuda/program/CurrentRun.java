package dev.lungo.cuda.program;

import dev.lungo.cuda.work.StepShape;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import org.jspecify.annotations.Nullable;

/** Tells the thunks what the executor's current run is for. Only the thread that runs the program touches it. */
final class CurrentRun {
    sealed interface Purpose {}

    record Launch() implements Purpose {}

    record Capture(GraphIndex index) implements Purpose {}

    /** A graph is doing the work, and the thunks only leave their records in the trace. */
    @SuppressWarnings("ArrayRecordComponent") // It is filled in place, and never compared.
    record Trace(GraphIndex index, int[] operationOfNode) implements Purpose {}

    private final Streams streams;
    private final StepBuffer step;
    private StepShape shape = new StepShape(0, 0, 0, 0);
    private Purpose purpose = new Launch();

    CurrentRun(Streams streams, StepBuffer step) {
        this.streams = streams;
        this.step = step;
    }

    void begin(Purpose next, StepShape of) {
        shape = of;
        purpose = next;
    }

    void add(GpuThunk thunk) {
        boolean needed = thunk.work().isNeeded(thunk.node().output().rows(), shape);
        ThreadLog log = Recorder.GLOBAL.log();
        switch (purpose) {
            case Launch _ ->
                streams.run(thunk.number(), stream -> {
                    if (needed) {
                        thunk.work().enqueue(stream, shape);
                        if (log != null) {
                            describe(thunk, thunk.work().plan(), log);
                        }
                    }
                });
            case Capture(GraphIndex index) ->
                streams.run(thunk.number(), stream -> {
                    if (needed) {
                        thunk.work().repeat(stream, shape);
                        index.add(
                                thunk.number(),
                                stream.capturedNodes(),
                                thunk.work().plan());
                    }
                });
            case Trace(GraphIndex index, int[] operationOfNode) -> {
                if (needed && log != null) {
                    describe(thunk, index.plan(thunk.number()), log);
                    index.mark(thunk.number(), operationOfNode, log.operation());
                }
            }
        }
    }

    private void describe(GpuThunk thunk, @Nullable String plan, ThreadLog log) {
        log.describeThunk(thunk.workload(), shape.count(thunk.node().output().rows()));
        if (plan != null) {
            log.describePlan(plan);
        }
        if (thunk.node().op() instanceof Op.Attend attend) {
            Mask mask = attend.state().mask();
            long positions = 0;
            long pairs = 0;
            for (int i = 0; i < step.sequences(); i++) {
                positions += step.length(i) - mask.firstVisible(step.firstPosition(i));
                pairs += mask.pairs(step.firstPosition(i), step.length(i));
            }
            int stripes = attend.state().stripe().count();
            log.describeAttention(positions / stripes, pairs / stripes);
        }
    }
}
