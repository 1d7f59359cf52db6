package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.FLOATS;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static dev.lungo.cpu.vector.Lanes.VECTOR_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import java.lang.foreign.Arena;
import jdk.incubator.vector.FloatVector;

/**
 * Rows of floats times a small matrix of floats: the arithmetic of products and of attention. A lane holds one output
 * and adds its terms in order, so the bits are the same however rows, outputs and terms are cut up.
 *
 * @param weightStrideBytes from one term's weights to the next's
 */
record MultiplyAdd(long weightStrideBytes, long inputStrideBytes, long outputStrideBytes) {
    /** The most outputs per row in one call. */
    static final int WIDTH = 32;

    static final int ROW_BYTES = 4 * WIDTH;

    /** A row from which sums can start. */
    static final long ZEROS = Arena.global().allocate(ROW_BYTES, 64).address();

    /** With two vectors each, eight sums hide the latency of fma and fit 16 registers. */
    private static final int TILE_ROWS = 4;

    /**
     * The initial rows may be the output's.
     *
     * @param width 16 or 32
     */
    void run(int rows, int width, int terms, long weights, long input, long initial, long initialStride, long output) {
        int bytes = 4 * width;
        int row = 0;
        for (; row + TILE_ROWS <= rows; row += TILE_ROWS) {
            for (int at = 0; at < bytes; at += 2 * VECTOR_BYTES) {
                fourRows(
                        bytes,
                        terms,
                        weights + at,
                        input + row * inputStrideBytes,
                        initial + row * initialStride + at,
                        initialStride,
                        output + row * outputStrideBytes + at);
            }
        }
        for (; row < rows; row++) {
            for (int at = 0; at < bytes; at += 4 * VECTOR_BYTES) {
                oneRow(
                        bytes,
                        terms,
                        weights + at,
                        input + row * inputStrideBytes,
                        initial + row * initialStride + at,
                        output + row * outputStrideBytes + at);
            }
        }
    }

    /** Two vectors of each row. A vector beyond the width wraps round and repeats the first. */
    private void fourRows(int bytes, int terms, long weights, long input, long initial, long stride, long output) {
        int second = VECTOR_BYTES & (bytes - 1);
        FloatVector a0 = fromMemorySegment(FLOATS, ALL, initial, ORDER);
        FloatVector a1 = fromMemorySegment(FLOATS, ALL, initial + second, ORDER);
        FloatVector b0 = fromMemorySegment(FLOATS, ALL, initial + stride, ORDER);
        FloatVector b1 = fromMemorySegment(FLOATS, ALL, initial + stride + second, ORDER);
        FloatVector c0 = fromMemorySegment(FLOATS, ALL, initial + 2 * stride, ORDER);
        FloatVector c1 = fromMemorySegment(FLOATS, ALL, initial + 2 * stride + second, ORDER);
        FloatVector d0 = fromMemorySegment(FLOATS, ALL, initial + 3 * stride, ORDER);
        FloatVector d1 = fromMemorySegment(FLOATS, ALL, initial + 3 * stride + second, ORDER);
        long inputB = input + inputStrideBytes;
        long inputC = inputB + inputStrideBytes;
        long inputD = inputC + inputStrideBytes;
        for (int term = 0; term < terms; term++) {
            long at = weights + term * weightStrideBytes;
            FloatVector w0 = fromMemorySegment(FLOATS, ALL, at, ORDER);
            FloatVector w1 = fromMemorySegment(FLOATS, ALL, at + second, ORDER);
            FloatVector a = FloatVector.broadcast(FLOATS, ALL.get(JAVA_FLOAT_UNALIGNED, input + 4L * term));
            FloatVector b = FloatVector.broadcast(FLOATS, ALL.get(JAVA_FLOAT_UNALIGNED, inputB + 4L * term));
            FloatVector c = FloatVector.broadcast(FLOATS, ALL.get(JAVA_FLOAT_UNALIGNED, inputC + 4L * term));
            FloatVector d = FloatVector.broadcast(FLOATS, ALL.get(JAVA_FLOAT_UNALIGNED, inputD + 4L * term));
            a0 = Jit.HAS_FMA ? w0.fma(a, a0) : w0.mul(a).add(a0);
            a1 = Jit.HAS_FMA ? w1.fma(a, a1) : w1.mul(a).add(a1);
            b0 = Jit.HAS_FMA ? w0.fma(b, b0) : w0.mul(b).add(b0);
            b1 = Jit.HAS_FMA ? w1.fma(b, b1) : w1.mul(b).add(b1);
            c0 = Jit.HAS_FMA ? w0.fma(c, c0) : w0.mul(c).add(c0);
            c1 = Jit.HAS_FMA ? w1.fma(c, c1) : w1.mul(c).add(c1);
            d0 = Jit.HAS_FMA ? w0.fma(d, d0) : w0.mul(d).add(d0);
            d1 = Jit.HAS_FMA ? w1.fma(d, d1) : w1.mul(d).add(d1);
        }
        a0.intoMemorySegment(ALL, output, ORDER);
        a1.intoMemorySegment(ALL, output + second, ORDER);
        b0.intoMemorySegment(ALL, output + outputStrideBytes, ORDER);
        b1.intoMemorySegment(ALL, output + outputStrideBytes + second, ORDER);
        c0.intoMemorySegment(ALL, output + 2 * outputStrideBytes, ORDER);
        c1.intoMemorySegment(ALL, output + 2 * outputStrideBytes + second, ORDER);
        d0.intoMemorySegment(ALL, output + 3 * outputStrideBytes, ORDER);
        d1.intoMemorySegment(ALL, output + 3 * outputStrideBytes + second, ORDER);
    }

    /** Four vectors, which wrap round likewise. */
    private void oneRow(int bytes, int terms, long weights, long input, long initial, long output) {
        int second = VECTOR_BYTES & (bytes - 1);
        int third = (2 * VECTOR_BYTES) & (bytes - 1);
        int fourth = second + third;
        FloatVector s0 = fromMemorySegment(FLOATS, ALL, initial, ORDER);
        FloatVector s1 = fromMemorySegment(FLOATS, ALL, initial + second, ORDER);
        FloatVector s2 = fromMemorySegment(FLOATS, ALL, initial + third, ORDER);
        FloatVector s3 = fromMemorySegment(FLOATS, ALL, initial + fourth, ORDER);
        for (int term = 0; term < terms; term++) {
            long at = weights + term * weightStrideBytes;
            FloatVector x = FloatVector.broadcast(FLOATS, ALL.get(JAVA_FLOAT_UNALIGNED, input + 4L * term));
            FloatVector w0 = fromMemorySegment(FLOATS, ALL, at, ORDER);
            FloatVector w1 = fromMemorySegment(FLOATS, ALL, at + second, ORDER);
            FloatVector w2 = fromMemorySegment(FLOATS, ALL, at + third, ORDER);
            FloatVector w3 = fromMemorySegment(FLOATS, ALL, at + fourth, ORDER);
            s0 = Jit.HAS_FMA ? w0.fma(x, s0) : w0.mul(x).add(s0);
            s1 = Jit.HAS_FMA ? w1.fma(x, s1) : w1.mul(x).add(s1);
            s2 = Jit.HAS_FMA ? w2.fma(x, s2) : w2.mul(x).add(s2);
            s3 = Jit.HAS_FMA ? w3.fma(x, s3) : w3.mul(x).add(s3);
        }
        s0.intoMemorySegment(ALL, output, ORDER);
        s1.intoMemorySegment(ALL, output + second, ORDER);
        s2.intoMemorySegment(ALL, output + third, ORDER);
        s3.intoMemorySegment(ALL, output + fourth, ORDER);
    }
}
