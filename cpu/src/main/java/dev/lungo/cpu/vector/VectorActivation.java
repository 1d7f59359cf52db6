package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.FLOATS;
import static dev.lungo.cpu.vector.Lanes.LANES;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Activation;
import jdk.incubator.vector.FloatVector;

/** An activation, times a second row if it is gated. Rows are copied to scratch, where they fill whole vectors. */
record VectorActivation(Activation activation, boolean gated, int width) implements RowKernel {
    private static final int CHUNK = Scratch.FLOATS / 4;

    @Override
    public void run(long output, long first, long second) {
        long inputs = Scratch.address();
        long powers = inputs + 4L * CHUNK;
        long gates = powers + 4L * CHUNK;
        for (int start = 0; start < width; start += CHUNK) {
            int count = Math.min(CHUNK, width - start);
            int padded = Math.ceilDiv(count, 16) * 16;
            Raw.copy(first + 4L * start, inputs, 4L * count);
            exponents(inputs, powers, padded);
            Runs.exponentiate(powers, padded, 0);
            if (gated) {
                Raw.copy(second + 4L * start, gates, 4L * count);
            }
            divide(inputs, powers, gates, padded);
            Raw.copy(inputs, output + 4L * start, 4L * count);
        }
    }

    private void exponents(long inputs, long exponents, int count) {
        float linear = (float) -activation.linear();
        float cubic = (float) -activation.cubic();
        for (int i = 0; i < count; i += LANES) {
            FloatVector x = fromMemorySegment(FLOATS, ALL, inputs + 4L * i, ORDER);
            // Clamped first, so that a zero cubic term never multiplies an infinity.
            FloatVector near = x.max(-100f).min(100f);
            near.mul(cubic).mul(near).add(linear).mul(near).min(89f).intoMemorySegment(ALL, exponents + 4L * i, ORDER);
        }
    }

    private void divide(long inputs, long powers, long gates, int count) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector y = fromMemorySegment(FLOATS, ALL, inputs + 4L * i, ORDER)
                    .div(fromMemorySegment(FLOATS, ALL, powers + 4L * i, ORDER).add(1f));
            if (gated) {
                y.mul(fromMemorySegment(FLOATS, ALL, gates + 4L * i, ORDER))
                        .intoMemorySegment(ALL, inputs + 4L * i, ORDER);
            } else {
                y.intoMemorySegment(ALL, inputs + 4L * i, ORDER);
            }
        }
    }
}
