package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.INTS;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static dev.lungo.cpu.vector.Lanes.VECTOR_BYTES;
import static dev.lungo.cpu.vector.MultiplyAdd.ROW_BYTES;
import static dev.lungo.cpu.vector.MultiplyAdd.WIDTH;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.lungo.cpu.panel.PanelKernels.Tile;
import dev.lungo.cpu.panel.PanelKernels.TileShape;
import dev.lungo.graph.weights.ElementType;
import jdk.incubator.vector.IntVector;

/** A tile over F32, F16 or BF16 weights: it widens some inputs' weights, then multiplies all its tokens with those. */
final class FloatTile implements Tile {
    private static final int CHUNK_INPUTS = Scratch.FLOATS / WIDTH;

    private final TileShape shape;
    private final ElementType type;
    private final MultiplyAdd product;

    FloatTile(TileShape shape, ElementType type) {
        this.shape = shape;
        this.type = type;
        product = new MultiplyAdd(ROW_BYTES, shape.inputStrideBytes(), shape.outputStrideBytes());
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
        int tokens = (int) tiles * shape.tokens();
        int inputs = (int) units * shape.layout().inputs();
        for (int first = 0; first < inputs; first += CHUNK_INPUTS) {
            int count = Math.min(CHUNK_INPUTS, inputs - first);
            long floats = floats(weights + (long) first * WIDTH * type.blockBytes(), count);
            long starts = first == 0 ? initial : output;
            long startStride = first == 0 ? initialStride : shape.outputStrideBytes();
            product.run(tokens, WIDTH, count, floats, input + 4L * first, starts, startStride, output);
        }
    }

    /** Where some inputs' weights can be read as floats by [input][row], until the next call. */
    private long floats(long weights, int inputs) {
        if (type == ElementType.F32) {
            return weights;
        }
        long scratch = Scratch.address();
        if (type == ElementType.F16) {
            Runs.widenHalves(weights, scratch, inputs * WIDTH);
        } else {
            splitPairs(weights, scratch, inputs / 2);
        }
        return scratch;
    }

    private static void splitPairs(long weights, long floats, int pairs) {
        for (int i = 0; i < pairs; i++) {
            long from = weights + (long) i * ROW_BYTES;
            long to = floats + 2L * i * ROW_BYTES;
            for (int at = 0; at < ROW_BYTES; at += VECTOR_BYTES) {
                IntVector pair = IntVector.fromMemorySegment(INTS, ALL, from + at, ORDER);
                pair.lanewise(LSHL, 16).intoMemorySegment(ALL, to + at, ORDER);
                pair.and(0xffff0000).intoMemorySegment(ALL, to + ROW_BYTES + at, ORDER);
            }
        }
    }
}
