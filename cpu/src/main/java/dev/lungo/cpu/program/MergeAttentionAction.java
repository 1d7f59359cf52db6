package dev.lungo.cpu.program;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.FloatRow;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/** Joins parts of attention, such as ranks' over their own pages, each weighted by its share of the softmax's denominator. */
final class MergeAttentionAction extends RowLoop {
    private final int heads;
    private final int headSize;
    private final int parts;
    private final long partBytes;
    private final long inputStrideBytes;
    private final long outputStrideBytes;

    /** Minus infinity without any. */
    private final float[] sinks;
    /** Arrays, whose loops the JIT turns into vector code. */
    private final float[][] rows;

    private final float[][] sums;
    private final float[][] weights;

    MergeAttentionAction(Node node, Op.MergeAttention op, int lanes) {
        super(node.input().width());
        heads = op.heads();
        headSize = op.headSize();
        sinks = BlockDecoder.decode(
                Objects.requireNonNullElse(op.sinks(), FloatRow.filled(heads, Float.NEGATIVE_INFINITY)));
        partBytes = 4L * heads * (headSize + 1);
        parts = node.input().width() / (heads * (headSize + 1));
        inputStrideBytes = node.input().strideBytes();
        outputStrideBytes = node.output().strideBytes();
        rows = new float[lanes][heads * headSize];
        sums = new float[lanes][heads * headSize];
        weights = new float[lanes][heads * parts];
    }

    @Override
    void row(Operands at, long row, int lane) {
        long input = at.input(0) + row * inputStrideBytes;
        float[] part = rows[lane];
        float[] sum = sums[lane];
        weigh(input, weights[lane]);
        Arrays.fill(sum, 0);
        for (int rank = 0; rank < parts; rank++) {
            MemorySegment.copy(Raw.ALL, JAVA_FLOAT_UNALIGNED, input + rank * partBytes, part, 0, part.length);
            for (int head = 0; head < heads; head++) {
                float weight = weights[lane][head * parts + rank];
                for (int i = head * headSize; i < (head + 1) * headSize; i++) {
                    sum[i] += weight * part[i];
                }
            }
        }
        MemorySegment.copy(sum, 0, Raw.ALL, JAVA_FLOAT_UNALIGNED, at.output(0) + row * outputStrideBytes, sum.length);
    }

    /** A rank that saw no position gives zeros and a logarithm of minus infinity, and so counts for nothing. */
    private void weigh(long input, float[] into) {
        for (int head = 0; head < heads; head++) {
            float highest = sinks[head];
            for (int rank = 0; rank < parts; rank++) {
                highest = Math.max(highest, logTotal(input, rank, head));
            }
            float total = (float) StrictMath.exp(sinks[head] - highest);
            for (int rank = 0; rank < parts; rank++) {
                into[head * parts + rank] = (float) StrictMath.exp(logTotal(input, rank, head) - highest);
                total += into[head * parts + rank];
            }
            for (int rank = 0; rank < parts; rank++) {
                into[head * parts + rank] /= total;
            }
        }
    }

    private float logTotal(long input, int rank, int head) {
        return Raw.getFloat(input + rank * partBytes, heads * headSize + head);
    }
}
