package dev.lungo.cpu.tuning;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.AttentionPlan;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.graph.ir.Op;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.util.List;

/** One layer's attention over one kind of step. */
record AttentionProblem(
        PlanKey key, Attention attention, Kernels kernels, KvLayout layout, Op.Attend op, Step step, WorkerPool pool)
        implements Problem<AttentionPlan> {
    /**
     * @param depth the positions that the deepest token has, its own included
     * @param decoding whether each token is a sequence of its own, rather than all being one chunk
     */
    record Step(int tokens, int depth, boolean decoding) {}

    @Override
    public List<Candidate<AttentionPlan>> candidates() {
        return attention.plans(step.decoding()).stream()
                .map(plan -> new Candidate<AttentionPlan>(plan.tag(), attention.workspaceBytes(), true, () -> plan))
                .toList();
    }

    @Override
    public Trial<AttentionPlan> openTrial() {
        return new AttentionTrial(this);
    }
}
