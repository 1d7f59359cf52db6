package dev.lungo.cpu.tuning;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.AttentionPlan;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.ProductPlan;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Plans;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A program's door to the plan cache. Layers of one shape share their problems, and so their choices. */
public final class Planner implements AutoCloseable {
    /** Plans are chosen for each power of two of tokens and of depth. */
    public static final int BUCKETS = Integer.SIZE;

    /** Rows are rarely sampled in larger numbers, and the head is the slowest matrix to time. */
    private static final int USUAL_SAMPLED_ROWS = 16;

    private static final int USUAL_DEPTH = 8192;
    private static final int SHALLOWEST_BUCKET = 8;

    private final Plans plans;
    private final Kernels kernels;
    private final String kernelsName;
    private final WorkerPool pool;
    private final StepLimits limits;
    private final Map<String, Family<ProductPlan>> products = new HashMap<>();
    private final Map<String, Family<AttentionPlan>> attentions = new HashMap<>();
    /** Filled while the program is lowered, and only read afterwards. */
    private final Map<Object, ShapePlans<?>> shapes = new LinkedHashMap<>();

    /** Takes over the plans. */
    public Planner(Plans plans, Kernels kernels, String kernelsName, WorkerPool pool, StepLimits limits) {
        this.plans = plans;
        this.kernels = kernels;
        this.kernelsName = kernelsName;
        this.pool = pool;
        this.limits = limits;
    }

    /** The exponent of the least power of two that is at least {@code count}. */
    public static int bucketIndex(int count) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(count - 1);
    }

    /** Numbers an attention step's case, for {@link ShapePlans#choose}. */
    public static int attentionCase(int tokens, int depth, boolean decoding) {
        return (Math.max(SHALLOWEST_BUCKET, bucketIndex(depth)) * BUCKETS + bucketIndex(tokens)) * 2
                + (decoding ? 1 : 0);
    }

    /** The plans for a matrix; a case is a {@link #bucketIndex} of tokens. */
    @SuppressWarnings("unchecked") // The key says which type of plan.
    public ShapePlans<ProductPlan> product(Weight weight, Matrix matrix, Rows rows) {
        String name = "product." + kernelsName + "." + weight.type();
        Family<ProductPlan> family = products.computeIfAbsent(name, _ -> new Family<>(plans.newCache(name)));
        ElementType type = weight.type();
        int outputs = weight.rows();
        int inputs = weight.columns();
        ShapePlans<?> shape = shapes.computeIfAbsent(
                List.of(name, outputs, inputs),
                _ -> new ShapePlans<>(family, BUCKETS, bucket -> {
                    PlanKey key = PlanKey.of(name, outputs, inputs, 1 << bucket);
                    return new ProductProblem(
                            key, matrix, kernels, kernels.inputFormat(type), outputs, inputs, 1 << bucket, pool);
                }));
        for (int bucket = 0; bucket <= bucketIndex(limits.tokens()); bucket++) {
            shape.expect(bucket, rows != Rows.SAMPLED || 1 << bucket <= USUAL_SAMPLED_ROWS);
        }
        return (ShapePlans<ProductPlan>) shape;
    }

    /** The plans for a layer's attention; a case is an {@link #attentionCase}. */
    @SuppressWarnings("unchecked") // The key says which type of plan.
    public ShapePlans<AttentionPlan> attention(KvLayout layout, Op.Attend op, Attention attention) {
        String name = "attention." + kernelsName + "." + layout.type();
        Family<AttentionPlan> family = attentions.computeIfAbsent(name, _ -> new Family<>(plans.newCache(name)));
        int window =
                op.state().mask().equals(Mask.CAUSAL) ? 0 : op.state().mask().window();
        return (ShapePlans<AttentionPlan>) shapes.computeIfAbsent(List.of(name, layout, op.queryHeads(), window), _ -> {
            ShapePlans<AttentionPlan> shape = new ShapePlans<>(family, 2 * BUCKETS * BUCKETS, number -> {
                int tokens = 1 << (number / 2 % BUCKETS);
                int depth = 1 << (number / 2 / BUCKETS);
                int decoding = number % 2;
                PlanKey key = PlanKey.of(
                        name, op.queryHeads(), layout.heads(), layout.headSize(), window, tokens, depth, decoding);
                AttentionProblem.Step step = new AttentionProblem.Step(tokens, depth, decoding == 1);
                return new AttentionProblem(key, attention, kernels, layout, op, step, pool);
            });
            expectAttention(shape);
            return shape;
        });
    }

    /** Those for the keys that requests have missed come first. */
    public List<PlanSearch> searches(TuningScope scope) {
        Set<PlanKey> missed = new HashSet<>(plans.misses());
        List<PlanSearch> searches = new ArrayList<>();
        shapes.values().forEach(shape -> searches.addAll(shape.searches(missed, scope)));
        searches.sort(Comparator.comparing(search -> !missed.contains(search.key())));
        return searches;
    }

    public Plans plans() {
        return plans;
    }

    @Override
    public void close() {
        plans.close();
    }

    private void expectAttention(ShapePlans<AttentionPlan> shape) {
        int fullStep = 1 << bucketIndex(Math.min(limits.tokens(), limits.context()));
        for (int depth = 1 << SHALLOWEST_BUCKET;
                depth <= 1 << Math.max(SHALLOWEST_BUCKET, bucketIndex(limits.context()));
                depth *= 2) {
            for (int tokens = 1; tokens <= 1 << bucketIndex(limits.tokens()); tokens *= 2) {
                if (tokens <= 1 << bucketIndex(limits.sequences())) {
                    shape.expect(attentionCase(tokens, depth, true), tokens == 1 && depth <= USUAL_DEPTH);
                }
                shape.expect(
                        attentionCase(tokens, depth, false),
                        tokens == fullStep && tokens <= depth && depth <= USUAL_DEPTH);
            }
        }
    }
}
