package dev.lungo.cuda.conformance;

import dev.lungo.cpu.CpuBackend;
import dev.lungo.cuda.CudaBackend;
import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.Weight;
import dev.lungo.graph.weights.WeightSource;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanException;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compiles small networks and runs steps of them. */
public final class Programs {
    private static @Nullable Context kept;

    private Programs() {}

    /** For the JVM's life: a real driver rebuilds its context, slowly, whenever the last user has left. */
    static synchronized void keepContext() {
        if (kept == null && !TestGpu.isStandIn()) {
            Driver driver = new Driver(TestGpu.libraries());
            kept = new Context(driver, Gpu.of(driver, 0));
        }
    }

    public static Network network(List<? extends Weight> weights, Function<Graph, Value> logits) {
        return Graph.build(
                new WeightSource() {
                    @Override
                    public @Nullable Weight find(String name) {
                        return weights.stream()
                                .filter(weight -> weight.name().equals(name))
                                .findFirst()
                                .orElse(null);
                    }

                    @Override
                    public RuntimeException missing(String name) {
                        return new IllegalArgumentException("The test has no " + name);
                    }

                    @Override
                    public RuntimeException misshapen(Weight weight, int rows, int columns) {
                        return new IllegalArgumentException(weight.name() + " is not " + rows + " by " + columns);
                    }
                },
                logits);
    }

    static Program onGpu(Network network, StepLimits limits, KvType cache) {
        return onGpu(network, options(limits, cache, null));
    }

    static Program onGpu(Network network, ProgramOptions options) {
        keepContext();
        return new CudaBackend(TestGpu.libraries()).compile(network, options);
    }

    static ProgramOptions options(StepLimits limits, @Nullable PlanStore store, PlanMode mode, boolean sameBits) {
        return new ProgramOptions(
                limits, KvType.F16, 1, null, ExecutorOptions.defaults(), store, mode, sameBits, TestGpu.kernelCache());
    }

    /** With the kernels that define each op. */
    static Program onCpu(Network network, StepLimits limits, KvType cache) {
        return new CpuBackend().compile(network, options(limits, cache, "scalar"));
    }

    static StepLimits oneSequenceOf(int tokens) {
        return new StepLimits(tokens, 1, tokens, StepLimits.pagesFor(tokens));
    }

    /** The logits of every token of one new sequence. */
    static float[][] run(Program program, int[] ids, int width) {
        program.step().clear();
        program.step()
                .add(
                        ids,
                        0,
                        ids.length,
                        IntStream.range(0, StepLimits.pagesFor(ids.length)).toArray(),
                        ids.length);
        program.run();
        return logits(program, width);
    }

    static float[][] logits(Program program, int width) {
        float[][] logits = new float[program.step().sampled()][width];
        for (int row = 0; row < logits.length; row++) {
            program.readLogits(row, logits[row]);
        }
        return logits;
    }

    /** For the keys that steps have met. */
    public static List<Planner.Search<?>> searches(Program program, Predicate<PlanKey> wanted) {
        return program.searches(TuningScope.MISSED).stream()
                .filter(search -> wanted.test(search.key()))
                .<Planner.Search<?>>map(search -> (Planner.Search<?>) search)
                .toList();
    }

    static List<String> tags(Planner.Search<?> search) {
        return search.candidates().stream().map(Candidate::tag).toList();
    }

    /**
     * Runs a step under one plan.
     *
     * @return null if the plan failed, so that the step fell back on another
     */
    static float @Nullable [][] under(Planner.Search<?> search, String tag, Supplier<float[][]> step) {
        search.adopt(tag);
        float[][] logits = step.get();
        try {
            search.adopt(tag);
            return logits;
        } catch (PlanException ruledOut) {
            return null;
        }
    }

    private static ProgramOptions options(StepLimits limits, KvType cache, @Nullable String isa) {
        return new ProgramOptions(
                limits,
                cache,
                1,
                isa,
                ExecutorOptions.defaults(),
                null,
                PlanMode.HEURISTIC,
                false,
                TestGpu.kernelCache());
    }
}
