package dev.lungo.cuda.cudnn;

import dev.lungo.cpu.CpuBackend;
import dev.lungo.cuda.CudaBackend;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * One attention as a network, whose queries, keys and values come from seeded tables, and whose logits are its output.
 *
 * @param bfloat whether a product follows that makes the attention write BF16
 */
record Layer(int queryHeads, int kvHeads, int headSize, Mask mask, boolean bfloat) {
    static final int VOCABULARY = 211;

    /** Shared by every run in this folder: a kernel's file is named after its source and its compiler. */
    private static final Path KERNEL_CACHE = Path.of(
            System.getProperty("lungo.root"),
            "cuda-tests",
            "target",
            TestGpu.isStandIn() ? "stand-in-kernels" : "gpu-kernels");

    private record Table(String name, ElementType type, int rows, int columns, MemorySegment data) implements Weight {
        @Override
        public void read(int firstRow, int rowCount, MemorySegment into) {
            MemorySegment.copy(data, firstRow * rowBytes(), into, 0, rowCount * rowBytes());
        }
    }

    private static final class NoWeights implements WeightSource {
        @Override
        public @Nullable Weight find(String name) {
            return null;
        }

        @Override
        public RuntimeException missing(String name) {
            return new IllegalArgumentException(name);
        }

        @Override
        public RuntimeException misshapen(Weight weight, int rows, int columns) {
            return new IllegalArgumentException(weight.name());
        }
    }

    static ProgramOptions options(StepLimits limits, KvType cache, @Nullable PlanStore store, boolean sameBits) {
        return new ProgramOptions(
                limits, cache, 1, null, ExecutorOptions.defaults(), store, PlanMode.HEURISTIC, sameBits, KERNEL_CACHE);
    }

    int width() {
        return queryHeads * headSize;
    }

    Program onGpu(LibrarySearch libraries, ProgramOptions options) {
        return new CudaBackend(libraries).compile(network(), options);
    }

    /** With the kernels that define each op. */
    Program onCpu(StepLimits limits) {
        return new CpuBackend()
                .compile(
                        network(),
                        new ProgramOptions(
                                limits,
                                KvType.F16,
                                0,
                                "scalar",
                                ExecutorOptions.defaults(),
                                null,
                                PlanMode.HEURISTIC,
                                false,
                                null));
    }

    private Network network() {
        Random random = new Random(1);
        return Graph.build(new NoWeights(), g -> {
            // Scores spread over a few units, so that every key matters much to some query.
            Value q = heads(g, "q", queryHeads, 1.5, random);
            Value mixed = g.attend(q, heads(g, "k", kvHeads, 1, random), heads(g, "v", kvHeads, 1, random), mask)
                    .joinHeads();
            if (bfloat) {
                mixed = mixed.project(identity());
                // Without a later layer, rows would be sampled between the attention and the product.
                Value later = mixed.splitHeads(headSize);
                g.attend(later, later, later, new Mask(1));
            }
            return mixed.sampledRows();
        });
    }

    private Value heads(Graph g, String name, int count, double spread, Random random) {
        float[] numbers = new float[VOCABULARY * count * headSize];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = (float) (spread * random.nextGaussian());
        }
        return g.embedTokens(
                        new Table(name, ElementType.F32, VOCABULARY, count * headSize, MemorySegment.ofArray(numbers)))
                .splitHeads(headSize);
    }

    private Weight identity() {
        short[] numbers = new short[width() * width()];
        for (int i = 0; i < width(); i++) {
            numbers[i * width() + i] = (short) (Float.floatToRawIntBits(1) >>> 16);
        }
        return new Table("identity", ElementType.BF16, width(), width(), MemorySegment.ofArray(numbers));
    }
}
