package dev.lungo.cuda.program;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cuda.attention.Attentions;
import dev.lungo.cuda.attention.CudnnPlans;
import dev.lungo.cuda.cudnn.Cudnn;
import dev.lungo.cuda.cupti.GpuTracer;
import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.GpuUse;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.driver.PlatformThread;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.nvrtc.DiskCache;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.nvrtc.Nvrtc;
import dev.lungo.cuda.product.Products;
import dev.lungo.cuda.ranks.GpuRank;
import dev.lungo.cuda.rows.Ranking;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.cuda.weights.Weights;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Stripe;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.RunException;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.Plans;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A network lowered to thunks that fill a GPU's streams, with all that they run on. Only platform threads may use it. */
public final class CudaProgram implements Program {
    /** What the machine gives a program. */
    public record Platform(Driver driver, Gpu gpu, Nvrtc nvrtc, LibrarySearch libraries) {}

    private final Owned owned;
    private final Context context;
    private final GpuStream stream;
    private final Planner planner;
    private final Placement placement;
    private final Region logits;
    private final int logitsWidth;
    private final MemorySegment pinnedStep;
    private final MemorySegment pinnedLogits;
    private final StepBuffer step;
    private final Ranking ranking;
    private final CurrentRun currentRun;
    private final Buffers buffers;
    private final int thunkCount;
    private final ThunkExecutor executor;
    private final RunOptions runOptions;
    private final Replays replays;
    private final Streams streams;
    private final @Nullable GpuRank rank;

    /** Takes over the plans, and releases everything if it fails. */
    public static CudaProgram compile(Network network, ProgramOptions options, Platform platform, Plans plans) {
        Owned owned = new Owned();
        owned.add(plans, Plans::close);
        owned.add(GpuTracer.GLOBAL.register(platform.gpu(), platform.libraries()), Profiler.Registration::close);
        try (GpuUse _ = GpuUse.begin()) {
            try {
                return new CudaProgram(network, options, platform, plans, owned);
            } catch (RuntimeException | Error e) {
                owned.close();
                throw e;
            }
        }
    }

    private CudaProgram(Network network, ProgramOptions options, Platform platform, Plans plans, Owned owned) {
        this.owned = owned;
        context = owned.add(new Context(platform.driver(), platform.gpu()), Context::close);
        context.enter();
        Memory memory = owned.add(new Memory(context), Memory::close);
        Kernels kernels =
                owned.add(new Kernels(context, platform.nvrtc(), new DiskCache(options.kernelCache())), Kernels::close);
        stream = owned.add(new GpuStream(context), GpuStream::close);
        Workshop workshop =
                new Workshop(context, stream, kernels, platform.libraries(), options.limits(), options.sameBits());
        planner = new Planner(plans, context);
        streams = owned.add(new Streams(context, stream), Streams::close);
        Weights weights = new Weights(context, memory, stream);
        Rank part = options.rank();
        // Before the graphs, so that it is closed after them.
        rank = part == null ? null : owned.add(new GpuRank(part, workshop, memory, weights, plans), GpuRank::close);
        Products products = owned.add(
                new Products(rank == null ? workshop : workshop.withRows(rank.mostShareRows()), planner),
                Products::close);
        CudnnPlans cudnn =
                owned.add(new CudnnPlans(workshop, Cudnn.keptBeside(options.planStore())), CudnnPlans::close);
        Attentions attentions = new Attentions(workshop, planner, cudnn);
        replays = owned.add(new Replays(), Replays::close);

        Lowering lowering =
                new Lowering(network, options.kvType(), workshop, memory, weights, products, attentions, rank);
        placement = lowering.placement();
        logits = lowering.logits();
        logitsWidth = network.logits().width();
        StepLayout layout = placement.step().layout();
        pinnedStep = memory.pinned(layout.bytes());
        pinnedLogits = memory.pinned(4L * logitsWidth);
        step = new StepBuffer(layout, pinnedStep, network.vocabulary(), part == null ? Stripe.WHOLE : part.stripe());
        ranking = new Ranking(workshop, memory, logits, logitsWidth);
        currentRun = new CurrentRun(streams, step);
        List<Thunk> thunks = lowering.thunks(currentRun);
        thunkCount = thunks.size();
        buffers = placement.buffers();
        // Checking copies each thunk's ranges, which the host cannot reach.
        executor = ThunkExecutor.of(
                thunks, options.executor().toBuilder().checking(false).build());
        streams.plan(executor, number -> thunks.get(number).kind().equals(GpuThunk.COLLECTIVE));
        if (rank != null) {
            rank.allocate(memory);
        }
        // Without a pool, every thunk runs on the thread that has entered the context.
        runOptions = RunOptions.builder().device(platform.gpu().handle()).build();
        weights.load(options.threads() == 0 ? WorkerPool.defaultThreads() : options.threads());
    }

    @Override
    public void connect() {
        if (rank != null) {
            PlatformThread.call(() -> {
                try (GpuUse _ = context.use()) {
                    rank.connect();
                }
                return true;
            });
        }
    }

    @Override
    public StepBuffer step() {
        return step;
    }

    @Override
    public void run() {
        try (GpuUse _ = context.use()) {
            ranking.forget();
            try {
                stream.upload(placement.step().address(), pinnedStep, step.usedBytes());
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
        plans().endStep();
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
        StepShape shape = own.begin(StepShape.of(step), pinnedStep, placement.step());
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
            GraphIndex index = new GraphIndex(thunkCount);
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

    @Override
    public void readLogits(int sampledRow, float[] into) {
        Objects.checkIndex(sampledRow, step.sampled());
        try (GpuUse _ = context.use()) {
            stream.download(pinnedLogits, logits.address() + 4L * sampledRow * logits.stride(), 4L * into.length);
            stream.synchronize();
        }
        MemorySegment.copy(pinnedLogits, JAVA_FLOAT, 0, into, 0, into.length);
    }

    @Override
    public int mostLikeliest() {
        return Ranking.MOST;
    }

    @Override
    public void readLikeliest(int sampledRow, int vocabulary, int count, int[] tokens, float[] values) {
        Objects.checkIndex(sampledRow, step.sampled());
        Objects.checkIndex(vocabulary - 1, logitsWidth);
        Objects.checkIndex(count - 1, Math.min(Ranking.MOST, vocabulary));
        try (GpuUse _ = context.use()) {
            ranking.read(sampledRow, step.sampled(), vocabulary, count, tokens, values);
        }
    }

    @Override
    public void poison(int page) {
        Objects.checkIndex(page, step.limits().pages());
        try (GpuUse _ = context.use()) {
            placement.caches().forEach(cache -> cache.poison(page, stream));
            stream.synchronize();
        }
    }

    @Override
    public Plans plans() {
        return planner.plans();
    }

    @Override
    public List<PlanSearch> searches(TuningScope scope) {
        return planner.searches(scope);
    }

    @Override
    public String kernels() {
        return "sm_" + context.gpu().architecture();
    }

    @Override
    public int threads() {
        return 1;
    }

    @Override
    public String hardware() {
        return context.gpu().name();
    }

    @Override
    public String describe() {
        return executor.dump();
    }

    @Override
    public void close() {
        if (owned.isClosed()) {
            return;
        }
        PlatformThread.call(() -> {
            try (GpuUse _ = GpuUse.begin();
                    owned) {
                context.enter();
                streams.drain();
            }
            return true;
        });
    }
}
