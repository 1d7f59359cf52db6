package dev.lungo.cpu.program;

import dev.lungo.cpu.tuning.Planner;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import java.util.stream.Stream;

/** One or more products of the same input, as a single parallel loop. */
final class ProjectAction implements Action {
    /** About what one core reads from memory. */
    static final int BYTES_PER_NANOSECOND = 10;

    private final PlannedProduct[] products;
    private final ProductBatch batch;
    /** Zero without a residual input. */
    private final long residualStrideBytes;

    private final long workspaceBytes;
    private final long costNanos;
    private final String[] tags;
    private String joinedTags = "";

    ProjectAction(Node node, Op.Project op, Weights weights, Planner planner, int lanes) {
        products = op.projections().stream()
                .map(p -> new PlannedProduct(p, node.input().rows(), weights, planner))
                .toArray(PlannedProduct[]::new);
        long scratchBytes = Stream.of(products)
                .mapToLong(PlannedProduct::scratchBytes)
                .max()
                .orElseThrow();
        batch = new ProductBatch(products.length, scratchBytes);
        workspaceBytes = lanes * scratchBytes;
        residualStrideBytes = node.inputs().size() > 1 ? node.inputs().get(1).strideBytes() : 0;
        costNanos = op.weights().stream().mapToLong(Weight::bytes).sum() / BYTES_PER_NANOSECOND;
        tags = new String[products.length];
    }

    @Override
    public long workspaceBytes() {
        return workspaceBytes;
    }

    @Override
    public long costNanos() {
        return costNanos;
    }

    @Override
    public void run(RunContext context, Operands at, int rows) {
        batch.clear();
        for (int i = 0; i < products.length; i++) {
            long initial = residualStrideBytes == 0 ? products[i].firstSums : at.input(1);
            batch.add(products[i], rows, at.input(0), initial, residualStrideBytes, at.output(i));
        }
        ThreadLog log = Recorder.GLOBAL.log();
        if (log != null) {
            log.describePlan(joinedTags());
        }
        batch.run(context, at.workspace());
    }

    private String joinedTags() {
        boolean changed = false;
        for (int i = 0; i < products.length; i++) {
            changed |= !products[i].tag().equals(tags[i]);
            tags[i] = products[i].tag();
        }
        if (changed) {
            joinedTags = String.join(" ", tags);
        }
        return joinedTags;
    }
}
