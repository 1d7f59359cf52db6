package dev.lungo.cpu.attention;

import static dev.lungo.cpu.attention.AttentionKernels.SEGMENT;
import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.AttentionPlan;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.Parallel;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Rows;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shares a step's attention between threads: by sequence, KV head and block of tokens, or, when that leaves threads
 * idle, by segment too. Either way a row's segments are merged in ascending order, so its bits are the same.
 */
public final class SegmentedAttention implements Attention {
    /** Rows in one task. Their queries and partials should stay in the second-level cache beside a segment. */
    private static final int TASK_ROWS = 192;

    /** Room for partials that wait to be merged. A step that needs more is not split by segment. */
    private static final int WAITING_BYTES = 1 << 20;

    private final AttentionKernels kernels;
    private final KvLayout layout;
    private final Mask mask;
    private final int group;
    private final long strideBytes;
    private final long outputStrideBytes;
    private final boolean partial;
    private final long partialBytes;
    private final HeadWorker[] workers;
    private final WorkerPool.Loop blockTask = this::attendBlock;
    private final WorkerPool.Loop segmentTask = this::attendSegment;
    private final WorkerPool.Loop mergeTask = (_, _) -> mergeWaiting();

    private AttentionPlan plan;
    private int blockTokens;
    private @Nullable StepView step;
    private long queries;
    private long cache;
    private long output;
    private long workspace;

    public SegmentedAttention(AttentionKernels kernels, KvLayout layout, Op.Attend op, int lanes) {
        this.kernels = kernels;
        this.layout = layout;
        mask = op.state().mask();
        group = op.queryHeads() / layout.heads();
        plan = new AttentionPlan(kernels.maxRows(), TASK_ROWS, AttentionPlan.Split.WHEN_IDLE);
        strideBytes = RowFormat.F32.strideBytes(op.queryHeads() * layout.headSize());
        outputStrideBytes = RowFormat.F32.strideBytes(op.outputWidth());
        partial = op.partial();
        partialBytes = AttentionKernels.partialBytes(layout);
        workers = new HeadWorker[lanes];
        Arrays.setAll(
                workers, _ -> new HeadWorker(kernels, layout, op, Math.max(1, AttentionPlan.MAX_TASK_ROWS / group)));
    }

    @Override
    public long workspaceBytes() {
        return WAITING_BYTES + workers.length * workers[0].scratchBytes();
    }

    @Override
    public List<AttentionPlan> plans(boolean decoding) {
        int rows = kernels.maxRows();
        Set<AttentionPlan> plans = new LinkedHashSet<>();
        for (int tileRows : new int[] {rows, Math.min(rows, 4), Math.min(rows, 3)}) {
            // A decoding request has only its group's rows to put in a tile.
            if (plans.isEmpty() || !decoding || tileRows < group) {
                plans.add(new AttentionPlan(tileRows, TASK_ROWS, AttentionPlan.Split.WHEN_IDLE));
            }
        }
        if (decoding) {
            plans.add(new AttentionPlan(rows, TASK_ROWS, AttentionPlan.Split.ALWAYS));
            plans.add(new AttentionPlan(rows, TASK_ROWS, AttentionPlan.Split.NEVER));
        } else {
            plans.add(new AttentionPlan(rows, TASK_ROWS / 2, AttentionPlan.Split.WHEN_IDLE));
            plans.add(new AttentionPlan(rows, AttentionPlan.MAX_TASK_ROWS, AttentionPlan.Split.WHEN_IDLE));
        }
        return List.copyOf(plans);
    }

    @Override
    public void use(AttentionPlan plan) {
        this.plan = plan;
    }

    @Override
    public void run(Parallel threads, StepView step, long queries, long cache, long output, long workspace) {
        this.step = step;
        this.queries = queries;
        this.cache = cache;
        this.output = output;
        this.workspace = workspace;
        blockTokens = Math.max(1, plan.taskRows() / group);
        int blocks = 0;
        long segments = 0;
        for (int sequence = 0; sequence < step.sequences(); sequence++) {
            blocks += blocks(sequence);
            segments += segments(sequence);
        }
        if (step.count(Rows.TOKENS) == step.sequences()
                && !partial
                && segments > blocks
                && wantsSplit(blocks * layout.heads())
                && segments * layout.heads() * group * partialBytes <= WAITING_BYTES) {
            threads.forEach((int) segments * layout.heads(), segmentTask);
            threads.forEach(1, mergeTask);
        } else {
            threads.forEach(blocks * layout.heads(), blockTask);
        }
    }

    private boolean wantsSplit(int tasks) {
        return switch (plan.split()) {
            case WHEN_IDLE -> tasks < 8 * workers.length;
            case ALWAYS -> true;
            case NEVER -> false;
        };
    }

    private void attendBlock(int task, int lane) {
        int kvHead = task % layout.heads();
        int block = task / layout.heads();
        int sequence = 0;
        for (; block >= blocks(sequence); sequence++) {
            block -= blocks(sequence);
        }
        // Later tokens see more positions, and long tasks should start first.
        int firstToken = (blocks(sequence) - 1 - block) * blockTokens;
        int tokens = Math.min(blockTokens, step().rowCount(sequence) - firstToken);
        long row = output + (step().firstRow(sequence) + firstToken) * outputStrideBytes;
        long firstLogTotal = row + 4L * group * ((long) layout.heads() * layout.headSize() + kvHead);
        begin(lane, sequence, kvHead, firstToken, tokens)
                .attend(row + 4L * kvHead * group * layout.headSize(), firstLogTotal, outputStrideBytes);
    }

    /** Tasks, and the partials that they leave, are ordered by sequence, KV head and segment. */
    private void attendSegment(int task, int lane) {
        int index = task;
        int sequence = 0;
        for (; index >= segments(sequence) * layout.heads(); sequence++) {
            index -= segments(sequence) * layout.heads();
        }
        int segment = firstSegment(sequence) + index % segments(sequence);
        begin(lane, sequence, index / segments(sequence), 0, 1)
                .segment(segment * SEGMENT, workspace + task * (group * partialBytes));
    }

    private void mergeWaiting() {
        long first = workspace;
        for (int sequence = 0; sequence < step().sequences(); sequence++) {
            int segments = segments(sequence);
            for (int kvHead = 0; kvHead < layout.heads(); kvHead++) {
                for (int row = 0; row < group; row++) {
                    long running = first + row * partialBytes;
                    for (int segment = 1; segment < segments; segment++) {
                        kernels.merge(running, running + segment * (group * partialBytes));
                    }
                    kernels.finish(running, output + offset(sequence, 0, kvHead) + 4L * row * layout.headSize());
                }
                first += segments * (group * partialBytes);
            }
        }
    }

    private HeadWorker begin(int lane, int sequence, int kvHead, int firstToken, int tokens) {
        HeadWorker worker = workers[lane];
        worker.use(workspace + WAITING_BYTES + lane * worker.scratchBytes(), plan.tileRows());

        long firstQuery = queries + offset(sequence, firstToken, kvHead);
        worker.begin(cache, step(), sequence, kvHead, firstToken, tokens, firstQuery, strideBytes);
        return worker;
    }

    private long offset(int sequence, int token, int kvHead) {
        return (step().firstRow(sequence) + token) * strideBytes + 4L * kvHead * group * layout.headSize();
    }

    private int blocks(int sequence) {
        return Math.ceilDiv(step().rowCount(sequence), blockTokens);
    }

    private int firstSegment(int sequence) {
        return mask.firstVisible(step().firstPosition(sequence)) / SEGMENT;
    }

    /** How many segments the sequence's first token of this step sees. */
    private int segments(int sequence) {
        return step().firstPosition(sequence) / SEGMENT - firstSegment(sequence) + 1;
    }

    private StepView step() {
        return requireNonNull(step);
    }
}
