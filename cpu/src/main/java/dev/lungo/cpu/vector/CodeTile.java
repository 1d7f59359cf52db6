package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.BYTES;
import static dev.lungo.cpu.vector.Lanes.FLOATS;
import static dev.lungo.cpu.vector.Lanes.INTS;
import static dev.lungo.cpu.vector.Lanes.LANES;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static dev.lungo.cpu.vector.Lanes.VECTOR_BYTES;
import static dev.lungo.cpu.vector.MultiplyAdd.ROW_BYTES;
import static dev.lungo.cpu.vector.MultiplyAdd.WIDTH;
import static dev.lungo.graph.ir.RowFormat.BLOCK;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.B2I;
import static jdk.incubator.vector.VectorOperators.I2F;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.panel.PanelKernels.Tile;
import dev.lungo.cpu.panel.PanelKernels.TileShape;
import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.graph.ir.RowFormat;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;

/**
 * A tile over codes and Q8 inputs. A group's dot product is an integer below 2^24, so it has the same bits whether it
 * is summed in integers, which suits few tokens, or in floats, which lets many share the widened codes.
 */
final class CodeTile implements Tile {
    private static final int FEW_TOKENS = 2;

    /** Tokens whose inputs and dot products are in scratch memory at once. */
    private static final int BATCH = 32;

    // Offsets in scratch memory, which starts with a group's widened codes.
    private static final int INPUTS = BLOCK * ROW_BYTES;
    private static final int DOTS = INPUTS + BATCH * 4 * BLOCK;
    private static final int SCALES = DOTS + BATCH * ROW_BYTES;
    private static final int MINIMUMS = SCALES + ROW_BYTES;

    private static final MultiplyAdd DOT = new MultiplyAdd(ROW_BYTES, 4L * BLOCK, ROW_BYTES);

    private final TileShape shape;
    private final Codes codes;
    private final CodeReader reader;
    private final int groupInputs;
    private final boolean hasMinimums;
    private final float minimumSign;
    private final long inputStride;
    private final long outputStride;

    CodeTile(TileShape shape, Codes codes) {
        this.shape = shape;
        this.codes = codes;
        reader = new CodeReader(shape.layout(), codes);
        groupInputs = 4 * codes.stepsPerGroup();
        hasMinimums = !codes.minimums().isEmpty();
        minimumSign = codes.subtractsMinimum() ? -1 : 1;
        inputStride = shape.inputStrideBytes();
        outputStride = shape.outputStrideBytes();
    }

    @Override
    public void run(
            long weights,
            long units,
            long input,
            long tiles,
            long initial,
            long initialStride,
            long output,
            long next) {
        long scratch = Scratch.address();
        int tokens = (int) tiles * shape.tokens();
        for (int token = 0; token < tokens; token++) {
            Raw.copy(initial + token * initialStride, output + token * outputStride, ROW_BYTES);
        }
        int column = 0;
        for (long i = 0; i < units; i++) {
            long unit = weights + i * shape.layout().unitBytes(WIDTH);
            for (int group = 0; group < codes.scales().size(); group++) {
                long block = input + (long) (column / BLOCK) * RowFormat.Q8.blockBytes();
                group(group, unit, block, block + column % BLOCK, tokens, output, scratch);
                column += groupInputs;
            }
        }
    }

    private void group(int group, long unit, long block, long bytes, int tokens, long output, long scratch) {
        reader.factor(codes.scales().get(group), unit, scratch + SCALES);
        if (hasMinimums) {
            reader.factor(codes.minimums().get(group), unit, scratch + MINIMUMS);
        }
        if (tokens <= FEW_TOKENS) {
            for (int at = 0; at < ROW_BYTES; at += VECTOR_BYTES) {
                for (int token = 0; token < tokens; token++) {
                    long dots = scratch + DOTS + at;
                    reader.dot(group, unit + at, bytes + token * inputStride, dots);
                    add(group, dots, scratch + at, block + token * inputStride, output + token * outputStride + at);
                }
            }
            return;
        }
        for (int at = 0; at < ROW_BYTES; at += VECTOR_BYTES) {
            reader.widen(group, unit + at, scratch + at);
        }
        for (int first = 0; first < tokens; first += BATCH) {
            int count = Math.min(BATCH, tokens - first);
            for (int i = 0; i < groupInputs; i += LANES) {
                widenInputs(bytes + first * inputStride + i, count, scratch + INPUTS + 4L * i);
            }
            DOT.run(count, WIDTH, groupInputs, scratch, scratch + INPUTS, MultiplyAdd.ZEROS, 0, scratch + DOTS);
            for (int at = 0; at < ROW_BYTES; at += VECTOR_BYTES) {
                addEach(group, count, scratch + at, block + first * inputStride, output + first * outputStride + at);
            }
        }
    }

    /** One vector of each token. The narrowest load takes eight bytes, which still lie inside the block. */
    private void widenInputs(long bytes, int tokens, long floats) {
        for (int token = 0; token < tokens; token++) {
            ByteVector.fromMemorySegment(BYTES, ALL, bytes + token * inputStride, ORDER)
                    .convertShape(B2I, INTS, 0)
                    .convert(I2F, 0)
                    .intoMemorySegment(ALL, floats + 4L * BLOCK * token, ORDER);
        }
    }

    private void addEach(int group, int tokens, long scratch, long block, long sums) {
        for (int token = 0; token < tokens; token++) {
            add(
                    group,
                    scratch + DOTS + (long) token * ROW_BYTES,
                    scratch,
                    block + token * inputStride,
                    sums + token * outputStride);
        }
    }

    /** Adds a vector of one token's dot products, scaled, to its sums. The scratch address is advanced to those rows. */
    private void add(int group, long dots, long scratch, long block, long sums) {
        FloatVector term = fromMemorySegment(FLOATS, ALL, dots, ORDER)
                .mul(fromMemorySegment(FLOATS, ALL, scratch + SCALES, ORDER))
                .mul(ALL.get(JAVA_FLOAT_UNALIGNED, block + RowFormat.Q8_SCALE));
        if (hasMinimums) {
            term = term.add(fromMemorySegment(FLOATS, ALL, scratch + MINIMUMS, ORDER)
                    .mul(minimumSign * scaledSum(group, block)));
        }
        fromMemorySegment(FLOATS, ALL, sums, ORDER).add(term).intoMemorySegment(ALL, sums, ORDER);
    }

    /** The sum of a group's inputs, which a block holds ready only for all its 32. */
    private float scaledSum(int group, long block) {
        if (groupInputs == BLOCK) {
            return ALL.get(JAVA_FLOAT_UNALIGNED, block + RowFormat.Q8_SCALED_SUM);
        }
        int first = ALL.get(JAVA_INT_UNALIGNED, block + RowFormat.Q8_FIRST_HALF_OFFSET);
        int offset = group % 2 == 0 ? first : ALL.get(JAVA_INT_UNALIGNED, block + RowFormat.Q8_OFFSET) - first;
        return -(offset >> 7) * ALL.get(JAVA_FLOAT_UNALIGNED, block + RowFormat.Q8_SCALE);
    }
}
