package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The arithmetic of {@link ReduceOp}. Integers wrap, and 16-bit floats are rounded after each rank. */
final class Reductions {
    private static final int CHUNK_FLOATS = 256;

    private Reductions() {}

    static void fold(MemorySegment total, MemorySegment more, DataType type, ReduceOp op) {
        if (type == DataType.FLOAT32 && op == ReduceOp.SUM) {
            addFloats(total, more);
            return;
        }
        for (long at = 0; at < total.byteSize(); at += type.bytes()) {
            switch (type) {
                case FLOAT32 ->
                    total.set(JAVA_FLOAT_UNALIGNED, at, (float)
                            real(op, total.get(JAVA_FLOAT_UNALIGNED, at), more.get(JAVA_FLOAT_UNALIGNED, at)));
                case FLOAT64 ->
                    total.set(
                            JAVA_DOUBLE_UNALIGNED,
                            at,
                            real(op, total.get(JAVA_DOUBLE_UNALIGNED, at), more.get(JAVA_DOUBLE_UNALIGNED, at)));
                case FLOAT16 ->
                    total.set(JAVA_SHORT_UNALIGNED, at, Float.floatToFloat16((float)
                            real(op, half(total, at), half(more, at))));
                case BFLOAT16 ->
                    total.set(JAVA_SHORT_UNALIGNED, at, toBrain((float) real(op, brain(total, at), brain(more, at))));
                case INT8 ->
                    total.set(JAVA_BYTE, at, (byte) whole(op, total.get(JAVA_BYTE, at), more.get(JAVA_BYTE, at)));
                case INT32 ->
                    total.set(JAVA_INT_UNALIGNED, at, (int)
                            whole(op, total.get(JAVA_INT_UNALIGNED, at), more.get(JAVA_INT_UNALIGNED, at)));
                case INT64 ->
                    total.set(
                            JAVA_LONG_UNALIGNED,
                            at,
                            whole(op, total.get(JAVA_LONG_UNALIGNED, at), more.get(JAVA_LONG_UNALIGNED, at)));
            }
        }
    }

    /** Through arrays: a loop over segments of several kinds, on the heap and off it, took 20 ns for each float. */
    private static void addFloats(MemorySegment total, MemorySegment more) {
        long count = total.byteSize() / Float.BYTES;
        float[] sums = new float[(int) Math.min(count, CHUNK_FLOATS)];
        float[] terms = new float[sums.length];
        for (long done = 0; done < count; done += sums.length) {
            int length = (int) Math.min(sums.length, count - done);
            MemorySegment.copy(total, JAVA_FLOAT_UNALIGNED, done * Float.BYTES, sums, 0, length);
            MemorySegment.copy(more, JAVA_FLOAT_UNALIGNED, done * Float.BYTES, terms, 0, length);
            for (int i = 0; i < length; i++) {
                sums[i] += terms[i];
            }
            MemorySegment.copy(sums, 0, total, JAVA_FLOAT_UNALIGNED, done * Float.BYTES, length);
        }
    }

    private static double real(ReduceOp op, double a, double b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
        };
    }

    private static long whole(ReduceOp op, long a, long b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
        };
    }

    private static float half(MemorySegment memory, long at) {
        return Float.float16ToFloat(memory.get(JAVA_SHORT_UNALIGNED, at));
    }

    private static float brain(MemorySegment memory, long at) {
        return Float.intBitsToFloat(memory.get(JAVA_SHORT_UNALIGNED, at) << 16);
    }

    /** To nearest even. */
    private static short toBrain(float value) {
        int bits = Float.floatToIntBits(value);
        return (short) ((bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16);
    }
}
