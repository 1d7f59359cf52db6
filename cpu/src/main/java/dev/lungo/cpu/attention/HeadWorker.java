package dev.lungo.cpu.attention;

import static dev.lungo.cpu.attention.AttentionKernels.SCORE_ROW_BYTES;
import static dev.lungo.cpu.attention.AttentionKernels.SEGMENT;
import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Op;

/**
 * One thread's attention over one KV head, for a block of a sequence's tokens. The query heads that share the KV head
 * are rows of the same small matrix products, so keys and values are read once for all of them.
 */
final class HeadWorker {
    private final AttentionKernels kernels;
    private final KvLayout layout;
    private final KvState state;
    private final boolean partial;
    /** Query heads per KV head. */
    private final int group;

    private final int maxRows;
    private final long queryBytes;
    private final long partialBytes;

    private int tileRows;
    private long scores;
    private long partials;
    private long queries;
    private long running;

    private long cache;
    private long pageTable;
    private int kvHead;
    private int firstPosition;
    private int tokens;
    /** The last position that every token sees, whatever its own. */
    private int horizon;

    HeadWorker(AttentionKernels kernels, KvLayout layout, Op.Attend op, int maxTokens) {
        this.kernels = kernels;
        this.layout = layout;
        state = op.state();
        partial = op.partial();
        group = op.queryHeads() / layout.heads();
        maxRows = maxTokens * group;
        queryBytes = AttentionKernels.queryBytes(layout);
        partialBytes = AttentionKernels.partialBytes(layout);
    }

    long scratchBytes() {
        return kernels.maxRows() * (SCORE_ROW_BYTES + partialBytes) + maxRows * (queryBytes + partialBytes);
    }

    void use(long scratch, int tileRows) {
        this.tileRows = tileRows;
        scores = scratch;
        partials = scores + (long) kernels.maxRows() * SCORE_ROW_BYTES;
        queries = partials + kernels.maxRows() * partialBytes;
        running = queries + maxRows * queryBytes;
    }

    /** @param firstQuery the first token's first query head of this KV head's group */
    void begin(
            long cache,
            StepView step,
            int sequence,
            int kvHead,
            int firstToken,
            int tokens,
            long firstQuery,
            long strideBytes) {
        this.cache = cache;
        pageTable = step.pageTable(sequence);
        this.kvHead = kvHead;
        firstPosition = step.firstPosition(sequence) + firstToken;
        horizon = state.mask().looksAhead() ? step.length(sequence) - 1 : 0;
        this.tokens = tokens;
        for (int row = 0; row < tokens * group; row++) {
            Raw.copy(firstQuery + rowOffset(row, strideBytes), queries + row * queryBytes, 4L * layout.headSize());
        }
    }

    /**
     * All of the block's attention. Segments are the outer loop, so each stays in cache for all the rows.
     *
     * @param firstLogTotal for a partial result, where the first head's log-sum-exp goes
     */
    void attend(long firstOutput, long firstLogTotal, long strideBytes) {
        int end = state.endVisible(Math.max(horizon, firstPosition + tokens - 1));
        for (int start = state.firstVisible(firstPosition) / SEGMENT * SEGMENT; start < end; start += SEGMENT) {
            for (int token = 0; token < tokens; token++) {
                int firstToken = token;
                while (token < tokens && from(token * group, start) < end(token * group, start)) {
                    token++;
                }
                attendSegment(start, firstToken * group, token * group);
            }
        }
        for (int row = 0; row < tokens * group; row++) {
            long result = running + row * partialBytes;
            long output = firstOutput + rowOffset(row, strideBytes);
            if (partial) {
                Raw.putFloat(
                        firstLogTotal + row / group * strideBytes,
                        row % group,
                        finishPart(position(row), result, output));
            } else {
                kernels.finish(result, output);
            }
        }
    }

    private void attendSegment(int start, int firstRow, int endRow) {
        for (int row = firstRow; row < endRow; row += tileRows) {
            int rows = Math.min(tileRows, endRow - row);
            tile(start, row, rows, partials);
            for (int i = 0; i < rows; i++) {
                long total = running + (row + i) * partialBytes;
                if (state.firstVisible(position(row + i)) >= start) {
                    Raw.copy(partials + i * partialBytes, total, partialBytes);
                } else {
                    kernels.merge(total, partials + i * partialBytes);
                }
            }
        }
    }

    /** Gives the log-sum-exp. */
    private float finishPart(int position, long result, long output) {
        if (state.firstVisible(position) == state.endVisible(position)) {
            for (int i = 0; i < layout.headSize(); i++) {
                Raw.putFloat(output, i, 0);
            }
            return Float.NEGATIVE_INFINITY;
        }
        kernels.finish(result, output);
        return Raw.getFloat(result + AttentionKernels.highestOffset(layout))
                + (float) StrictMath.log(Raw.getFloat(result + AttentionKernels.totalOffset(layout)));
    }

    /** The partials of a block of one token over the one segment at {@code start}. */
    void segment(int start, long results) {
        for (int row = 0; row < group; row += tileRows) {
            tile(start, row, Math.min(tileRows, group - row), results + row * partialBytes);
        }
    }

    /** Every row sees part of the segment. Later rows start and end no earlier than earlier ones. */
    private void tile(int start, int firstRow, int rows, long results) {
        int lastRow = firstRow + rows - 1;
        int end = end(lastRow, start);
        for (int position = from(firstRow, start) / PAGE * PAGE; position < end; ) {
            int next = contiguousUntil(position, end);
            int slot = StepView.slot(pageTable, position);
            long keys = cache + layout.key(kvHead, slot);
            long values = cache + layout.value(kvHead, slot);
            int pages = StepLimits.pagesFor(next - position);
            kernels.scores(
                    rows, queries + firstRow * queryBytes, keys, pages, scores + 4L * (position - start), values);
            position = next;
        }
        for (int i = 0; i < rows; i++) {
            int from = from(firstRow + i, start);
            int last = end(firstRow + i, start) - 1;
            long firstPage = scores + (long) i * SCORE_ROW_BYTES + 4L * (from / PAGE * PAGE - start);
            kernels.softmax(
                    firstPage, last / PAGE - from / PAGE + 1, from % PAGE, last % PAGE + 1, results + i * partialBytes);
        }
        // A slot that a row may not see is never read for it: zero times a stale NaN would be NaN.
        int sharedFrom = from(lastRow, start);
        int sharedEnd = Math.max(sharedFrom, end(firstRow, start));
        for (int i = 0; i < rows - 1; i++) {
            mix(i, 1, start, from(firstRow + i, start), Math.min(sharedFrom, end(firstRow + i, start)), results);
        }
        mix(0, rows, start, sharedFrom, sharedEnd, results);
        for (int i = 1; i < rows; i++) {
            mix(i, 1, start, sharedEnd, end(firstRow + i, start), results);
        }
    }

    private void mix(int tileRow, int rows, int start, int from, int end, long results) {
        for (int position = from; position < end; ) {
            int next = contiguousUntil(position, end);
            long weights = scores + (long) tileRow * SCORE_ROW_BYTES + 4L * (position - start);
            long values = cache + layout.value(kvHead, StepView.slot(pageTable, position));
            kernels.mix(rows, weights, values, next - position, results + tileRow * partialBytes);
            position = next;
        }
    }

    /** How far from {@code position} the sequence's pages are also neighbours in memory. */
    private int contiguousUntil(int position, int end) {
        int shift = StepView.slot(pageTable, position) - position;
        int next = (position / PAGE + 1) * PAGE;
        while (next < end && StepView.slot(pageTable, next) - next == shift) {
            next += PAGE;
        }
        return Math.min(next, end);
    }

    private int position(int row) {
        return firstPosition + row / group;
    }

    private int from(int row, int start) {
        return Math.max(start, state.firstVisible(position(row)));
    }

    private int end(int row, int start) {
        return Math.min(start + SEGMENT, state.endVisible(Math.max(horizon, position(row))));
    }

    private long rowOffset(int row, long strideBytes) {
        return (row / group) * strideBytes + 4L * (row % group) * layout.headSize();
    }
}
