package dev.lungo.cpu.tuning;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.ProductRecipe;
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
        implements Problem<ProductRecipe> {
    @Override
    public List<Candidate<ProductRecipe>> candidates() {
        long workspaceBytes = pool.size() * matrix.scratchBytes();
        return matrix.recipes(tokens, pool.size()).stream()
                .map(recipe -> new Candidate<ProductRecipe>(recipe.tag(), workspaceBytes, true, () -> recipe))
                .toList();
    }

    @Override
    public Trial<ProductRecipe> openTrial() {
        return new ProductTrial(this);
    }
}
