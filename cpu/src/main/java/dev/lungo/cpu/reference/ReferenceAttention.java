package dev.lungo.cpu.reference;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.Parallel;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import java.util.stream.IntStream;

/** The definition of attention: one softmax over all the positions that a token may see, and no others are read. */
final class ReferenceAttention implements Attention {
    private final KvLayout layout;
    private final KvCodec codec;
    private final Op.Attend op;

    ReferenceAttention(KvLayout layout, Op.Attend op) {
        this.layout = layout;
        codec = new KvCodec(layout);
        this.op = op;
    }

    @Override
    public long workspaceBytes() {
        return 0;
    }

    @Override
    public void run(Parallel threads, StepView step, long queries, long cache, long output, long workspace) {
        long strideBytes = RowFormat.F32.strideBytes(op.queryHeads() * layout.headSize());
        threads.forEach(op.queryHeads(), (head, _) -> {
            int kvHead = head / (op.queryHeads() / layout.heads());
            for (int sequence = 0; sequence < step.sequences(); sequence++) {
                for (int i = 0; i < step.rowCount(sequence); i++) {
                    int row = step.firstRow(sequence) + i;
                    int position = step.position(row);
                    long pageTable = step.pageTable(sequence);
                    int[] slots = IntStream.range(
                                    op.state().firstVisible(position),
                                    op.state()
                                            .endVisible(
                                                    op.state().mask().looksAhead()
                                                            ? step.length(sequence) - 1
                                                            : position))
                            .map(visible -> StepView.slot(pageTable, visible))
                            .toArray();
                    long offset = 4L * head * layout.headSize();
                    long results = output + (long) row * RowFormat.F32.strideBytes(op.outputWidth());
                    double logTotal =
                            attend(queries + row * strideBytes + offset, cache, kvHead, slots, results + offset);
                    if (op.partial()) {
                        Raw.putFloat(results, op.queryHeads() * layout.headSize() + head, (float) logTotal);
                    }
                }
            }
        });
    }

    /** Gives the log-sum-exp of the scores. */
    private double attend(long query, long cache, int kvHead, int[] slots, long output) {
        double[] scores = new double[slots.length];
        double highest = Double.NEGATIVE_INFINITY;
        for (int p = 0; p < slots.length; p++) {
            long key = cache + layout.key(kvHead, slots[p]);
            for (int i = 0; i < layout.headSize(); i++) {
                scores[p] += Raw.getFloat(query, i) * codec.key(key, i);
            }
            scores[p] *= op.scale();
            highest = Math.max(highest, scores[p]);
        }
        double total = 0;
        double[] mixed = new double[layout.headSize()];
        for (int p = 0; p < slots.length; p++) {
            double share = StrictMath.exp(scores[p] - highest);
            total += share;
            long value = cache + layout.value(kvHead, slots[p]);
            for (int i = 0; i < mixed.length; i++) {
                mixed[i] += share * codec.value(value, i);
            }
        }
        for (int i = 0; i < mixed.length; i++) {
            Raw.putFloat(output, i, slots.length == 0 ? 0 : (float) (mixed[i] / total));
        }
        return highest + StrictMath.log(total);
    }
}
