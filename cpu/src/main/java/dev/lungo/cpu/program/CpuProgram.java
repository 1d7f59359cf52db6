package dev.lungo.cpu.program;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.compile.MemoryPlan;
import dev.lungo.graph.compile.Passes;
import dev.lungo.graph.ir.Network;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.WorkerPool;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A network lowered to thunks, with the memory, code and threads that they run on. */
public final class CpuProgram implements Program {
    private final Kernels kernels;
    private final String kernelsName;
    private final WorkerPool pool;
    private final NativeMemory dense;
    private final NativeMemory sparse;
    private final StepBuffer step;
    private final List<KvLayout> caches;
    private final Buffers buffers;
    private final ThunkExecutor executor;
    private final RunOptions runOptions;
    private final MemorySegment logits;
    private final long logitsStrideBytes;

    /** Takes over the kernels, and releases everything if it fails. */
    public static CpuProgram compile(
            Network network, ProgramOptions options, Kernels kernels, String kernelsName, int threads) {
        WorkerPool pool = new WorkerPool(threads);
        NativeMemory dense = NativeMemory.dense();
        NativeMemory sparse = NativeMemory.sparse();
        try {
            return new CpuProgram(network, options, kernels, kernelsName, pool, dense, sparse);
        } catch (RuntimeException | Error e) {
            release(pool, kernels, dense, sparse);
            throw e;
        }
    }

    private CpuProgram(
            Network written,
            ProgramOptions options,
            Kernels kernels,
            String kernelsName,
            WorkerPool pool,
            NativeMemory dense,
            NativeMemory sparse) {
        this.kernels = kernels;
        this.kernelsName = kernelsName;
        this.pool = pool;
        this.dense = dense;
        this.sparse = sparse;
        Network network = Passes.optimize(written, kernels::inputFormat);
        StepLayout layout = new StepLayout(options.limits());
        caches = network.states().stream()
                .map(state ->
                        new KvLayout(state, options.kvType(), options.limits().pages()))
                .toList();
        Weights weights = new Weights(kernels, dense);
        Lowering lowering = new Lowering(network, layout, caches, kernels, weights, pool.size());

        List<MemorySegment> allocations = new ArrayList<>();
        allocations.add(Lowering.STEP, sparse.allocate(layout.bytes()));
        allocations.add(Lowering.TENSORS, dense.allocate(lowering.plan().bytes()));
        caches.forEach(cache -> allocations.add(sparse.allocate(cache.bytes())));
        buffers = Buffers.of(allocations);
        step = new StepBuffer(layout, allocations.get(Lowering.STEP), network.vocabulary());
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
    }

    @Override
    public void readLogits(int sampledRow, float[] into) {
        long offset = Objects.checkIndex(sampledRow, step.sampled()) * logitsStrideBytes;
        MemorySegment.copy(logits, JAVA_FLOAT, offset, into, 0, into.length);
    }

    @Override
    public void poison(int page) {
        int slot = Objects.checkIndex(page, step.limits().pages()) * StepLimits.PAGE;
        for (int state = 0; state < caches.size(); state++) {
            KvLayout layout = caches.get(state);
            MemorySegment cache = buffers.allocation(Lowering.FIRST_CACHE + state);
            for (int head = 0; head < layout.heads(); head++) {
                // All ones is a NaN in every float type.
                cache.asSlice(layout.key(head, slot), layout.keyPageBytes()).fill((byte) -1);
                cache.asSlice(layout.value(head, slot), (long) StepLimits.PAGE * layout.valueBytes())
                        .fill((byte) -1);
            }
        }
    }

    @Override
    public String kernels() {
        return kernelsName;
    }

    @Override
    public int threads() {
        return pool.size();
    }

    @Override
    public String describe() {
        return executor.dump();
    }

    @Override
    public void close() {
        release(pool, kernels, dense, sparse);
    }

    /** The threads end first, so none can still be inside code or memory that goes. */
    private static void release(WorkerPool pool, Kernels kernels, NativeMemory dense, NativeMemory sparse) {
        pool.close();
        kernels.close();
        dense.close();
        sparse.close();
    }
}
