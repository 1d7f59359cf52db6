package dev.lungo.cpu.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.AttentionPlan;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.Parallel;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.reference.ReferenceKernels;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.PlanKey;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class AttentionTrialTest {
    private static final Op.Attend OP = new Op.Attend(new KvState(0, 2, 16, Mask.CAUSAL), 4, 0.25f);

    private final Kernels reference = new ReferenceKernels();
    /** Added to the bits of the first output. */
    private int error;

    @Test
    void aPlanFailsIfItIsWrongOrEvenOneBitFromTheFirst() {
        KvLayout layout = new KvLayout(OP.state(), KvType.F16, 2);
        Attention attention = reference.attention(layout, OP, 1);
        AttentionPlan plan = attention.plans(true).getFirst();
        AttentionProblem.Step step = new AttentionProblem.Step(1, 40, true);
        try (WorkerPool pool = new WorkerPool(1);
                AttentionTrial trial = new AttentionTrial(
                        new AttentionProblem(PlanKey.of("test", 1), attention, faulty(), layout, OP, step, pool))) {
            error = 1 << 25;
            assertThat(trial.check(plan)).as("16 times too large").isFalse();
            error = 0;
            assertThat(trial.check(plan)).isTrue();
            error = 1;
            assertThat(trial.check(plan)).as("one bit off").isFalse();
        }
    }

    private Kernels faulty() {
        return (Kernels) Proxy.newProxyInstance(
                Kernels.class.getClassLoader(), new Class<?>[] {Kernels.class}, (_, method, arguments) -> {
                    Object result = method.invoke(reference, arguments);
                    return result instanceof Attention right ? spoiled(right) : result;
                });
    }

    private Attention spoiled(Attention right) {
        return new Attention() {
            @Override
            public long workspaceBytes() {
                return right.workspaceBytes();
            }

            @Override
            public void run(Parallel threads, StepView step, long queries, long cache, long output, long workspace) {
                right.run(threads, step, queries, cache, output, workspace);
                Raw.putInt(output, Float.floatToRawIntBits(Raw.getFloat(output, 0)) + error);
            }
        };
    }
}
