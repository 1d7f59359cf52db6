package dev.lungo.cpu.tuning;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.ProductPlan;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.util.List;

/** Multiplying some tokens with any matrix of one type and shape. */
record ProductProblem(
        PlanKey key,
        Matrix matrix,
        Kernels kernels,
        RowFormat inputFormat,
        int outputs,
        int inputs,
        int tokens,
        WorkerPool pool)
        implements Problem<ProductPlan> {
    @Override
    public List<Candidate<ProductPlan>> candidates() {
        long workspaceBytes = pool.size() * matrix.scratchBytes();
        return matrix.plans(tokens, pool.size()).stream()
                .map(plan -> new Candidate<ProductPlan>(plan.tag(), workspaceBytes, true, () -> plan))
                .toList();
    }

    @Override
    public Trial<ProductPlan> openTrial() {
        return new ProductTrial(this);
    }
}
