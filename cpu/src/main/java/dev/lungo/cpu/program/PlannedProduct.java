package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.kernel.ProductPlan;
import dev.lungo.cpu.tuning.Planner;
import dev.lungo.cpu.tuning.ShapePlans;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.plans.HeldPlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One matrix's product, with the plan that the cache has for each number of tokens. */
final class PlannedProduct {
    private record Bound(ProductPlan plan, Product product) {}

    /** Its bias, or zeros. */
    final long firstSums;

    private final Matrix matrix;
    private final ShapePlans<ProductPlan> plans;
    /** For each bucket of tokens, the last plan and its product. */
    private final @Nullable Bound[] bound = new Bound[Planner.bucketIndex(StepLimits.MAX_TOKENS) + 1];

    private String tag = "";

    PlannedProduct(Op.Projection projection, Rows rows, Weights weights, Planner planner) {
        Weight bias = projection.bias();
        matrix = weights.matrix(projection.weight());
        plans = planner.product(projection.weight(), matrix, rows);
        firstSums = bias == null ? weights.zeros(projection.weight().rows()) : weights.row(List.of(bias));
    }

    long scratchBytes() {
        return matrix.scratchBytes();
    }

    /** Of the plan that was last chosen. */
    String tag() {
        return tag;
    }

    /** A plan can fail only here, before it has written anything, so the next one may take its place. */
    @SuppressWarnings("ReferenceEquality") // The cache gives the same object until its choice changes.
    Product choose(int tokens) {
        int bucket = Planner.bucketIndex(tokens);
        for (HeldPlan<ProductPlan> held = plans.choose(bucket); ; ) {
            try {
                Bound last = bound[bucket];
                if (last == null || last.plan != held.plan()) {
                    last = new Bound(held.plan(), held.plan().bind(matrix));
                    bound[bucket] = last;
                }
                last.product.prepare(tokens);
                tag = held.tag();
                return last.product;
            } catch (RuntimeException e) {
                held = plans.fallBack(bucket, held, e);
            }
        }
    }
}
