package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.tuning.Planner;
import dev.lungo.graph.ir.Mixture;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.FloatRow;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A layer of experts. Tokens are grouped by expert, so that each expert's weights are read once, and pass through in
 * waves of a few experts, so that their rows stay in cache. A token's results are added in the order of the experts.
 */
final class ExpertsAction implements Action {
    private static final int WAVE_ROWS = 512;
    private static final int TASK_ROWS = 8;

    private final Mixture mixture;
    private final ExpertRoutes routes;
    private final List<PlannedProduct> gate;
    private final List<PlannedProduct> up;
    private final List<PlannedProduct> down;
    private final ProductBatch batch;
    private final RowKernel gating;
    private final RowKernel encoder;
    private final RowKernel addScaled;
    private final long inputBytes;
    private final long scoreBytes;
    private final long hiddenBytes;
    private final long encodedBytes;
    private final long resultBytes;
    private final long laneBytes;
    private final int waveRows;
    private final int lanes;
    private final long costNanos;
    private final WorkerPool.Loop route = inTasks(this::route);
    private final WorkerPool.Loop gather = inTasks(this::gather);
    private final WorkerPool.Loop activate = inTasks(this::activate);
    private final WorkerPool.Loop combine = inTasks(this::combine);

    private @Nullable Operands operands;
    private int loopRows;
    // The current wave's places among the sorted visits.
    private int first;
    private int end;

    ExpertsAction(
            Node node, Op.Experts op, Kernels kernels, Weights weights, Planner planner, int lanes, int mostRows) {
        this.lanes = lanes;
        mixture = op.mixture();
        routes = new ExpertRoutes(
                mixture,
                BlockDecoder.decode(Objects.requireNonNullElse(op.gains(), FloatRow.filled(mixture.experts(), 1))),
                mostRows);
        Function<List<Op.Projection>, List<PlannedProduct>> plan = all -> all.stream()
                .map(one -> new PlannedProduct(one, node.input().rows(), weights, planner))
                .toList();
        gate = plan.apply(op.gate());
        up = plan.apply(op.up());
        down = plan.apply(op.down());
        RowFormat format = kernels.inputFormat(op.down().getFirst().weight().type());
        gating = kernels.rowWise(op.gating(), mixture.width());
        encoder = kernels.encoder(format, mixture.width());
        addScaled = kernels.addScaled(node.output().width());
        inputBytes = node.input().strideBytes();
        scoreBytes = node.inputs().getLast().strideBytes();
        hiddenBytes = RowFormat.F32.strideBytes(mixture.width());
        encodedBytes = format.strideBytes(mixture.width());
        resultBytes = node.output().strideBytes();
        laneBytes = Stream.of(gate, up, down)
                .mapToLong(all -> all.getFirst().scratchBytes())
                .reduce(hiddenBytes, Math::max);
        batch = new ProductBatch(2 * mixture.experts(), laneBytes);
        waveRows = Math.min(WAVE_ROWS, mostRows * mixture.used());
        costNanos = 3 * op.gate().getFirst().weight().bytes() * mixture.used() / ProjectAction.BYTES_PER_NANOSECOND;
    }

    @Override
    public long workspaceBytes() {
        return lanes * laneBytes + waveRows * (inputBytes + 2 * hiddenBytes + encodedBytes + resultBytes);
    }

    @Override
    public long costNanos() {
        return costNanos;
    }

    @Override
    public void run(RunContext context, Operands at, int tokens) {
        operands = at;
        loop(context, tokens, route);
        routes.sort(tokens);
        int expert = 0;
        for (first = 0; first < tokens * mixture.used(); first = end) {
            while (routes.end(expert) <= first) {
                expert++;
            }
            int last = expert;
            while (last + 1 < mixture.experts() && routes.end(last + 1) - first <= waveRows) {
                last++;
            }
            end = Math.min(routes.end(last), first + waveRows);
            loop(context, end - first, gather);
            multiply(context, expert, last, true);
            loop(context, end - first, activate);
            multiply(context, expert, last, false);
            loop(context, tokens, combine);
        }
    }

    private void multiply(RunContext context, int firstExpert, int lastExpert, boolean widens) {
        batch.clear();
        for (int expert = firstExpert; expert <= lastExpert; expert++) {
            int row = Math.max(first, routes.start(expert)) - first;
            int rows = Math.min(end, routes.end(expert)) - first - row;
            if (rows > 0 && widens) {
                add(gate.get(expert), rows, input(row), gated(row));
                add(up.get(expert), rows, input(row), raised(row));
            } else if (rows > 0) {
                add(down.get(expert), rows, encoded(row), result(row));
            }
        }
        batch.run(context, at().workspace());
    }

    private void add(PlannedProduct product, int rows, long input, long output) {
        batch.add(product, rows, input, product.firstSums, 0, output);
    }

    private void route(int token, int unusedLane) {
        routes.route(token, at().input(1) + token * scoreBytes);
        Raw.clear(at().output(0) + token * resultBytes, resultBytes);
    }

    private void gather(int row, int unusedLane) {
        Raw.copy(at().input(0) + routes.token(first + row) * inputBytes, input(row), inputBytes);
    }

    private void activate(int row, int lane) {
        gating.run(scratch(lane), gated(row), raised(row));
        encoder.run(encoded(row), scratch(lane), 0);
    }

    private void combine(int token, int lane) {
        for (int choice = 0; choice < mixture.used(); choice++) {
            int place = routes.place(token, choice);
            if (place >= first && place < end) {
                Raw.putFloat(scratch(lane), routes.share(token, choice));
                addScaled.run(at().output(0) + token * resultBytes, result(place - first), scratch(lane));
            }
        }
    }

    private void loop(RunContext context, int rows, WorkerPool.Loop tasks) {
        loopRows = rows;
        context.parallelFor(Math.ceilDiv(rows, TASK_ROWS), tasks);
    }

    private WorkerPool.Loop inTasks(WorkerPool.Loop row) {
        return (task, lane) -> {
            for (int i = task * TASK_ROWS; i < Math.min(loopRows, (task + 1) * TASK_ROWS); i++) {
                row.run(i, lane);
            }
        };
    }

    private long scratch(int lane) {
        return at().workspace() + lane * laneBytes;
    }

    private long input(int row) {
        return scratch(lanes) + row * inputBytes;
    }

    private long gated(int row) {
        return input(waveRows) + row * hiddenBytes;
    }

    private long raised(int row) {
        return gated(waveRows + row);
    }

    private long encoded(int row) {
        return raised(waveRows) + row * encodedBytes;
    }

    private long result(int row) {
        return encoded(waveRows) + row * resultBytes;
    }

    private Operands at() {
        return requireNonNull(operands);
    }
}
