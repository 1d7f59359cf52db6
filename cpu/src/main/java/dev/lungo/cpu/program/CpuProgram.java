package dev.lungo.cpu.program;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.cpu.tuning.Planner;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.compile.MemoryPlan;
import dev.lungo.graph.compile.Passes;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Stripe;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A network lowered to thunks, with the memory, code and threads that they run on. */
public final class CpuProgram implements Program {
    /** What ranks in one JVM share. */
    private record Constants(Kernels kernels, NativeMemory memory, Map<Weight, Matrix> matrices) {}

    private record Resources(
            WorkerPool pool,
            Planner planner,
            Constants constants,
            boolean borrowed,
            NativeMemory dense,
            NativeMemory sparse) {
        /** The threads end first, so none can still be inside code or memory that goes. */
        void close() {
            pool.close();
            planner.close();
            if (!borrowed) {
                constants.kernels.close();
                constants.memory.close();
            }
            dense.close();
            sparse.close();
        }
    }

    private final String kernelsName;
    private final Resources resources;
    private final StepBuffer step;
    private final StateMemory state;
    private final @Nullable RankLowering ranks;
    private final Buffers buffers;
    private final ThunkExecutor executor;
    private final RunOptions runOptions;
    private final MemorySegment logits;
    private final long logitsStrideBytes;

    /** Takes over the kernels and the plans, and releases everything if it fails. */
    public static CpuProgram compile(
            Network network, ProgramOptions options, Kernels kernels, String kernelsName, Plans plans, int threads) {
        WorkerPool pool = new WorkerPool(threads);
        Rank rank = options.rank();
        Constants borrowed =
                rank != null && rank.sibling() instanceof CpuProgram first ? first.resources.constants : null;
        if (borrowed != null) {
            kernels.close();
        }
        Constants constants =
                borrowed != null ? borrowed : new Constants(kernels, NativeMemory.dense(), new HashMap<>());
        Planner planner = new Planner(plans, constants.kernels, kernelsName, pool, options.limits());
        Resources resources =
                new Resources(pool, planner, constants, borrowed != null, NativeMemory.dense(), NativeMemory.sparse());
        try {
            return new CpuProgram(network, options, kernelsName, resources);
        } catch (RuntimeException | Error e) {
            resources.close();
            throw e;
        }
    }

    private CpuProgram(Network written, ProgramOptions options, String kernelsName, Resources resources) {
        this.kernelsName = kernelsName;
        this.resources = resources;
        Kernels kernels = resources.constants.kernels;
        WorkerPool pool = resources.pool();
        NativeMemory dense = resources.dense();
        NativeMemory sparse = resources.sparse();
        Network network = Passes.optimize(written, kernels::inputFormat);
        StepLayout layout = new StepLayout(options.limits());
        state = new StateMemory(network, options.kvType(), options.limits(), sparse);
        Weights weights = new Weights(kernels, resources.constants.memory, resources.constants.matrices);
        Rank rank = options.rank();
        Stripe stripe = rank == null ? Stripe.WHOLE : rank.stripe();
        ranks = rank == null
                ? null
                : new RankLowering(
                        rank,
                        layout,
                        Lowering.FIRST_CACHE + state.allocations().size(),
                        resources.planner().plans());
        Lowering lowering =
                new Lowering(network, layout, state, kernels, weights, resources.planner(), pool.size(), ranks);

        List<MemorySegment> allocations = new ArrayList<>();
        allocations.add(Lowering.STEP, sparse.allocate(layout.bytes()));
        allocations.add(Lowering.TENSORS, dense.allocate(lowering.plan().bytes()));
        allocations.addAll(state.allocations());
        if (ranks != null) {
            allocations.add(ranks.allocate(sparse));
        }
        buffers = Buffers.of(allocations);
        step = new StepBuffer(layout, allocations.get(Lowering.STEP), network.vocabulary(), stripe);
        MemoryPlan.Range range = lowering.plan().of(network.logits());
        logits = allocations.get(Lowering.TENSORS).asSlice(range.offset(), range.length());
        logitsStrideBytes = network.logits().strideBytes();
        executor = ThunkExecutor.of(lowering.thunks(), options.executor());
        runOptions = RunOptions.builder().pool(pool).build();
        weights.load(pool);
    }

    @Override
    public StepBuffer step() {
        return step;
    }

    @Override
    public void run() {
        executor.run(buffers, runOptions);
        plans().endStep();
    }

    @Override
    public Plans plans() {
        return resources.planner().plans();
    }

    @Override
    public List<PlanSearch> searches(TuningScope scope) {
        return resources.planner().searches(scope);
    }

    @Override
    public void readLogits(int sampledRow, float[] into) {
        long offset = Objects.checkIndex(sampledRow, step.sampled()) * logitsStrideBytes;
        MemorySegment.copy(logits, JAVA_FLOAT, offset, into, 0, into.length);
    }

    @Override
    public void poison(int page) {
        state.poison(page);
    }

    @Override
    public void poisonSeat(int seat) {
        state.poisonSeat(seat);
    }

    @Override
    public void copySeat(int from, int to, int length) {
        state.copySeat(from, to, length);
    }

    @Override
    public String kernels() {
        return kernelsName;
    }

    @Override
    public int threads() {
        return resources.pool().size();
    }

    @Override
    public String describe() {
        return executor.dump();
    }

    @Override
    public void close() {
        if (ranks != null) {
            ranks.close();
        }
        resources.close();
    }
}
