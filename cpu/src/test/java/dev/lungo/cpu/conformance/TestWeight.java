package dev.lungo.cpu.conformance;

import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** A weight of valid blocks, as a file would store them. */
record TestWeight(ElementType type, int rows, int columns, byte[] data) implements Weight {
    /** What the codes and scales are like. */
    enum Fill {
        RANDOM,
        /** Every code and sub-scale as high as it goes. */
        HIGHEST,
        /** Every code as low as it goes (-128 in Q8_0), under sub-scales of the largest magnitude. */
        LOWEST,
        /** Scales of 65504, the largest half. */
        HUGE,
        /** Scales that are subnormal halves, and zero in every third block. */
        TINY
    }

    static TestWeight of(ElementType type, int rows, int columns, Fill fill, Random random) {
        ByteBuffer data =
                ByteBuffer.allocate((int) type.bytes((long) rows * columns)).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at < data.capacity(); at += type.blockBytes()) {
            switch (type) {
                case F32 -> data.putFloat(at, number(fill, random));
                case F16 -> data.putShort(at, Float.floatToFloat16(number(fill, random)));
                case BF16 -> data.putShort(at, (short) (Float.floatToRawIntBits(number(fill, random)) >>> 16));
                default -> {
                    data.put(at, codes(type, fill, random));
                    data.putShort(at + scaleOffset(type), Float.floatToFloat16(number(fill, random)));
                    if (hasMinimum(type)) {
                        data.putShort(at + 2, Float.floatToFloat16(number(fill, random)));
                    }
                }
            }
        }
        return new TestWeight(type, rows, columns, data.array());
    }

    /** A vector of which only the length matters. */
    static TestWeight vector(int length) {
        return new TestWeight(ElementType.F32, 1, length, new byte[4 * length]);
    }

    @Override
    public String name() {
        return "test.weight";
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        MemorySegment.copy(MemorySegment.ofArray(data), firstRow * rowBytes(), into, 0, rowCount * rowBytes());
    }

    /** Each element's magnitude before its scaled code and its minimum cancel, which is what rounding acts on. */
    float[] magnitudes() {
        float[] scaled = BlockDecoder.decode(hasMinimum(type) ? withoutHalf(2) : this);
        float[] minimums = hasMinimum(type) ? BlockDecoder.decode(withoutHalf(0)) : new float[scaled.length];
        return Floats.of(scaled.length, i -> Math.abs(scaled[i]) + Math.abs(minimums[i]));
    }

    private TestWeight withoutHalf(int offset) {
        byte[] changed = data.clone();
        for (int at = offset; at < changed.length; at += type.blockBytes()) {
            Arrays.fill(changed, at, at + 2, (byte) 0);
        }
        return new TestWeight(type, rows, columns, changed);
    }

    private static float number(Fill fill, Random random) {
        return switch (fill) {
            case RANDOM -> (float) (0.05 * random.nextGaussian());
            case HIGHEST, LOWEST -> random.nextFloat(0.5f, 1);
            case HUGE -> random.nextBoolean() ? 65504 : -65504;
            case TINY -> random.nextInt(3) == 0 ? 0 : random.nextInt(-1023, 1024) * 0x1p-24f;
        };
    }

    private static byte[] codes(ElementType type, Fill fill, Random random) {
        byte[] block = new byte[type.blockBytes()];
        boolean high = fill == Fill.HIGHEST;
        if (!high && fill != Fill.LOWEST) {
            random.nextBytes(block);
            return block;
        }
        byte signedExtreme = high ? Byte.MAX_VALUE : Byte.MIN_VALUE;
        Arrays.fill(block, type == ElementType.Q8_0 ? signedExtreme : (byte) (high ? -1 : 0));
        switch (type) {
            case Q4_K, Q5_K -> Arrays.fill(block, 4, 16, (byte) -1);
            case Q6_K -> Arrays.fill(block, 192, 208, signedExtreme);
            default -> {}
        }
        return block;
    }

    private static int scaleOffset(ElementType type) {
        return type == ElementType.Q6_K ? 208 : 0;
    }

    private static boolean hasMinimum(ElementType type) {
        return switch (type) {
            case Q4_1, Q5_1, Q4_K, Q5_K -> true;
            default -> false;
        };
    }
}
