package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.kernel.ProductRecipe;
import dev.lungo.cpu.tuning.Planner;
import dev.lungo.cpu.tuning.Shape;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.HeldPlan;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One or more products of the same input, as a single parallel loop. */
final class ProjectAction implements Action, WorkerPool.Loop {
    /** About what one core reads from memory. */
    private static final int BYTES_PER_NANOSECOND = 10;

    private record Bound(ProductRecipe recipe, Product product) {}

    private final Matrix[] matrices;
    /** Each product's bias, or zeros. */
    private final long[] firstSums;
    /** Zero without a residual input. */
    private final long residualStrideBytes;

    private final long scratchBytes;
    private final long costNanos;
    private final int lanes;
    private final List<Shape<ProductRecipe>> plans;
    /** For each matrix and bucket of tokens, the last recipe and its product. */
    private final @Nullable Bound[][] bound;

    private final int[] taskEnds;
    private final Product[] products;
    private final String[] tags;
    private @Nullable Operands operands;
    private int tokens;
    private @Nullable String joinedTags;

    ProjectAction(Node node, Op.Project op, Weights weights, Planner planner, int lanes) {
        List<Op.Projection> projections = op.projections();
        this.lanes = lanes;
        matrices = projections.stream().map(p -> weights.matrix(p.weight())).toArray(Matrix[]::new);
        firstSums = projections.stream()
                .mapToLong(p -> p.bias() == null ? weights.zeros(p.weight().rows()) : weights.row(List.of(p.bias())))
                .toArray();
        residualStrideBytes = node.inputs().size() > 1 ? node.inputs().get(1).strideBytes() : 0;
        scratchBytes = Stream.of(matrices).mapToLong(Matrix::scratchBytes).max().orElseThrow();
        costNanos = op.weights().stream().mapToLong(Weight::bytes).sum() / BYTES_PER_NANOSECOND;
        plans = projections.stream()
                .map(p -> planner.product(
                        p.weight(), weights.matrix(p.weight()), node.input().rows()))
                .toList();
        bound = new Bound[matrices.length][Planner.BUCKETS];
        taskEnds = new int[matrices.length];
        products = new Product[matrices.length];
        tags = new String[matrices.length];
    }

    @Override
    public long workspaceBytes() {
        return lanes * scratchBytes;
    }

    @Override
    public long costNanos() {
        return costNanos;
    }

    @Override
    public void run(RunContext context, Operands operands, int rows) {
        this.operands = operands;
        tokens = rows;
        int tasks = 0;
        for (int i = 0; i < products.length; i++) {
            products[i] = product(i, rows);
            tasks += products[i].tasks(rows);
            taskEnds[i] = tasks;
        }
        ThreadLog log = Recorder.GLOBAL.log();
        if (log != null) {
            log.describePlan(joinedTags());
        }
        context.parallelFor(tasks, this);
    }

    @Override
    public void run(int task, int lane) {
        Operands at = requireNonNull(operands);
        int i = 0;
        while (task >= taskEnds[i]) {
            i++;
        }
        long initial = residualStrideBytes == 0 ? firstSums[i] : at.input(1);
        products[i].run(
                i == 0 ? task : task - taskEnds[i - 1],
                tokens,
                at.input(0),
                initial,
                residualStrideBytes,
                at.output(i),
                at.workspace() + lane * scratchBytes);
    }

    private String joinedTags() {
        if (joinedTags == null) {
            joinedTags = String.join(" ", tags);
        }
        return joinedTags;
    }

    /** A plan can fail only here, before it has written anything, so the next one may take its place. */
    @SuppressWarnings("ReferenceEquality") // The cache gives the same object until its choice changes.
    private Product product(int matrix, int tokens) {
        int bucket = Planner.bucket(tokens);
        for (HeldPlan<ProductRecipe> held = plans.get(matrix).choose(bucket); ; ) {
            try {
                Bound last = bound[matrix][bucket];
                if (last == null || last.recipe != held.plan()) {
                    last = new Bound(held.plan(), held.plan().bind(matrices[matrix]));
                    bound[matrix][bucket] = last;
                }
                last.product.prepare(tokens);
                if (!held.tag().equals(tags[matrix])) {
                    tags[matrix] = held.tag();
                    joinedTags = null;
                }
                return last.product;
            } catch (RuntimeException e) {
                held = plans.get(matrix).fallBack(bucket, held, e);
            }
        }
    }
}
