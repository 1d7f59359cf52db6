package dev.lungo.cuda.cudnn;

import dev.lungo.cpu.CpuBackend;
import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cuda.CudaBackend;
import dev.lungo.cuda.conformance.Programs;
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
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * One attention as a network, whose queries, keys and values come from seeded tables, and whose logits are its output.
 *
 * @param bfloat whether a product follows that makes the attention write BF16
 */
record Layer(int queryHeads, int kvHeads, int headSize, Mask mask, boolean bfloat) {
    static final int VOCABULARY = 211;

    static ProgramOptions options(StepLimits limits, KvType cache, @Nullable PlanStore store, boolean sameBits) {
        return new ProgramOptions(
                limits,
                cache,
                1,
                null,
                ExecutorOptions.defaults(),
                store,
                PlanMode.HEURISTIC,
                sameBits,
                TestGpu.kernelCache());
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
        return Programs.network(List.of(), g -> {
            // Scores spread over a few units, so that every key matters much to some query.
            Value q = heads(g, "q", queryHeads, 1.5, random);
            Value mixed = g.attend(q, heads(g, "k", kvHeads, 1, random), heads(g, "v", kvHeads, 1, random), mask)
                    .joinHeads();
            if (bfloat) {
                mixed = mixed.project(TestWeight.bfloatIdentity(width()));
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
        return g.embedTokens(TestWeight.of(count * headSize, numbers).named(name))
                .splitHeads(headSize);
    }
}
