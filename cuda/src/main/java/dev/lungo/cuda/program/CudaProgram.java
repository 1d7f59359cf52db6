package dev.lungo.cuda.program;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cuda.attention.Attentions;
import dev.lungo.cuda.attention.CudnnPlans;
import dev.lungo.cuda.cudnn.Cudnn;
import dev.lungo.cuda.cupti.GpuTracer;
import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.GpuUse;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.driver.PlatformThread;
import dev.lungo.cuda.nvrtc.DiskCache;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.cuda.product.Products;
import dev.lungo.cuda.ranks.GpuRank;
import dev.lungo.cuda.rows.Ranking;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.cuda.weights.Weights;
import dev.lungo.cuda.work.Region;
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
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.Plans;
import dev.lungo.runtime.profiler.Profiler;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A network lowered to thunks that fill a GPU's streams, with all that they run on. Only platform threads may use it. */
public final class CudaProgram implements Program {
    private final Owned owned;
    private final Context context;
    private final GpuStream stream;
    private final Planner planner;
    private final Placement placement;
    private final Region logits;
    private final int logitsWidth;
    private final MemorySegment pinnedLogits;
    private final StepBuffer step;
    private final Ranking ranking;
    private final StepRunner runner;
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

        Lowering lowering =
                new Lowering(network, options.kvType(), workshop, memory, weights, products, attentions, rank);
        placement = lowering.placement();
        logits = lowering.logits();
        logitsWidth = network.logits().width();
        StepLayout layout = placement.step().layout();
        MemorySegment pinnedStep = memory.pinned(layout.bytes());
        pinnedLogits = memory.pinned(4L * logitsWidth);
        step = new StepBuffer(layout, pinnedStep, network.vocabulary(), part == null ? Stripe.WHOLE : part.stripe());
        ranking = new Ranking(workshop, memory, logits, logitsWidth);
        runner = owned.add(
                new StepRunner(lowering, workshop, streams, planner, rank, step, pinnedStep, options.executor()),
                StepRunner::close);
        if (rank != null) {
            rank.allocate(memory);
        }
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
            runner.run();
        }
        plans().endStep();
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
        return runner.describe();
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
