package dev.lungo.cuda.program;

import dev.lungo.cuda.cupti.GpuTracer;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.ranks.GpuRank;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.cuda.work.DeviceStep;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.executor.RunException;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a step through the GPU: thunk by thunk, or as the graph that an earlier step of its shape left. For one thread at
 * a time, which has entered the context.
 */
final class StepRunner implements AutoCloseable {
    private final GpuStream stream;
    private final Streams streams;
    private final Planner planner;
    private final @Nullable GpuRank rank;
    private final StepBuffer step;
    private final MemorySegment pinnedStep;
    private final DeviceStep deviceStep;
    private final CurrentRun currentRun;
    private final Buffers buffers;
    private final ThunkExecutor executor;
    private final RunOptions runOptions;
    private final Replays replays = new Replays();

    /** @param pinnedStep the memory that {@code step} fills */
    StepRunner(
            Lowering lowering,
            Workshop workshop,
            Streams streams,
            Planner planner,
            @Nullable GpuRank rank,
            StepBuffer step,
            MemorySegment pinnedStep,
            ExecutorOptions options) {
        stream = workshop.stream();
        this.streams = streams;
        this.planner = planner;
        this.rank = rank;
        this.step = step;
        this.pinnedStep = pinnedStep;
        deviceStep = lowering.placement().step();
        buffers = lowering.placement().buffers();
        currentRun = new CurrentRun(streams, step);
        List<Thunk> thunks = lowering.thunks(currentRun);
        // Checking copies each thunk's ranges, which the host cannot reach.
        executor = ThunkExecutor.of(thunks, options.toBuilder().checking(false).build());
        streams.plan(executor, number -> thunks.get(number).kind().equals(GpuThunk.COLLECTIVE));
        // Without a pool, every thunk runs on the thread that has entered the context.
        runOptions = RunOptions.builder().device(workshop.gpu().handle()).build();
    }

    /** Returns, or throws, once the GPU has ended its work. */
    void run() {
        try {
            stream.upload(deviceStep.address(), pinnedStep, step.usedBytes());
            if (rank == null) {
                runAlone();
            } else {
                runAmong(rank);
            }
        } catch (RuntimeException | Error e) {
            if (rank != null) {
                // Or a collective in the stream would wait for ever.
                rank.rank().abort(e);
            }
            streams.drain();
            throw e;
        }
    }

    String describe() {
        return executor.dump();
    }

    @Override
    public void close() {
        replays.close();
    }

    private void runAlone() {
        Replays.Entry replay = replays.find(step, step.tokens(), planner.revision());
        if (replay == null) {
            runThunks(StepShape.of(step));
        } else {
            replay(replay);
        }
        stream.synchronize();
    }

    private void runAmong(GpuRank own) {
        if (replays.agreeWith(own.rank().world(), planner.revision())) {
            own.forgetBuckets();
        }
        StepShape shape = own.begin(StepShape.of(step), pinnedStep, deviceStep);
        Replays.Entry replay = replays.find(step, shape.shareRows(), planner.revision());
        if (replay == null) {
            runThunks(shape);
        } else {
            own.replay(() -> replay(replay));
        }
        stream.synchronize();
        own.finish();
    }

    /** Without ranks, the capture happens while the GPU is busy with the step itself. */
    private void runThunks(StepShape shape) {
        currentRun.begin(new CurrentRun.Launch(), shape);
        executor.run(buffers, runOptions);
        if (replays.wants(shape)) {
            if (rank != null) {
                // Making a graph can wait for the GPU inside the driver, and so for a sibling thread's collective.
                stream.synchronize();
                rank.finish();
            }
            GraphIndex index = new GraphIndex(executor.thunks().size());
            currentRun.begin(new CurrentRun.Capture(index), shape);
            try (Span _ = Profiler.global().operation("capture graph")) {
                replays.add(new Replays.Entry(shape, stream.capture(() -> executor.run(buffers, runOptions)), index));
            } catch (CudaException | RunException e) {
                if (rank != null && e instanceof RunException) {
                    // It may be NCCL's, whose communicator is then of no more use.
                    throw e;
                }
                // This throws if the step itself has faulted. Otherwise it needs no graph.
                stream.synchronize();
                replays.giveUp(e);
            }
        }
    }

    /** For a trace, the thunks run as well, while the GPU is busy, and launch nothing. */
    private void replay(Replays.Entry replay) {
        ThreadLog log = Recorder.GLOBAL.log();
        if (log == null) {
            stream.replay(replay.graph());
            return;
        }
        int launch;
        try (Span _ = Profiler.global().operation("replay graph")) {
            launch = log.operation();
            stream.replay(replay.graph());
        }
        int[] operationOfNode = new int[replay.index().nodes()];
        currentRun.begin(new CurrentRun.Trace(replay.index(), operationOfNode), replay.shape());
        executor.run(buffers, runOptions);
        GpuTracer.GLOBAL.linkReplay(launch, operationOfNode);
    }
}
