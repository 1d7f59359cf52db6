package dev.lungo.cpu.conformance;

import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** A weight of valid blocks, as a file would store them. */
public record TestWeight(String name, ElementType type, int rows, int columns, byte[] data) implements Weight {
    /** What the codes and scales are like. */
    public enum Fill {
        RANDOM,
        /** Every code and sub-scale as high as it goes. */
        HIGHEST,
        /** Every code as low as it goes (-128 in Q8_0), under sub-scales of the largest magnitude. */
        LOWEST,
        /** Scales of 65504, the largest half, or the like in a type that has no halves. */
        HUGE,
        /** Scales that are subnormal, and in halves zero in every third block. */
        TINY
    }

    public static TestWeight of(ElementType type, int rows, int columns, Fill fill, Random random) {
        ByteBuffer data =
                ByteBuffer.allocate((int) type.bytes((long) rows * columns)).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at < data.capacity(); at += type.blockBytes()) {
            switch (type) {
                case F32 -> data.putFloat(at, number(fill, random));
                case F16 -> data.putShort(at, Float.floatToFloat16(number(fill, random)));
                case BF16 -> data.putShort(at, (short) (Float.floatToRawIntBits(number(fill, random)) >>> 16));
                default -> {
                    data.put(at, codes(type, fill, random));
                    putScales(type, data, at, fill, random);
                }
            }
        }
        return new TestWeight("test", type, rows, columns, data.array());
    }

    /** A vector of which only the length matters. */
    static TestWeight vector(int length) {
        return new TestWeight("test", ElementType.F32, 1, length, new byte[4 * length]);
    }

    /** Rows of F32. */
    public static TestWeight of(int columns, float[] values) {
        ByteBuffer data = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        data.asFloatBuffer().put(values);
        return new TestWeight("test", ElementType.F32, values.length / columns, columns, data.array());
    }

    /** A product with this gives its BF16 inputs exactly, if all are finite. */
    public static TestWeight bfloatIdentity(int size) {
        ByteBuffer data = ByteBuffer.allocate(2 * size * size).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < size; i++) {
            data.putShort(2 * (i * size + i), (short) (Float.floatToRawIntBits(1) >>> 16));
        }
        return new TestWeight("identity", ElementType.BF16, size, size, data.array());
    }

    /** The rows of weights of one type and width. */
    public static TestWeight stack(List<TestWeight> parts) {
        TestWeight first = parts.getFirst();
        int rows = parts.stream().mapToInt(TestWeight::rows).sum();
        ByteBuffer data = ByteBuffer.allocate((int) (rows * first.rowBytes()));
        parts.forEach(part -> data.put(part.data));
        return new TestWeight(first.name, first.type, rows, first.columns, data.array());
    }

    public TestWeight named(String other) {
        return new TestWeight(other, type, rows, columns, data);
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        MemorySegment.copy(MemorySegment.ofArray(data), firstRow * rowBytes(), into, 0, rowCount * rowBytes());
    }

    /** Each element's magnitude before its scaled code and its minimum cancel, which is what rounding acts on. */
    public float[] magnitudes() {
        float[] scaled = BlockDecoder.decode(hasMinimum(type) ? withoutHalf(scaleOffset(type) + 2) : this);
        float[] minimums =
                hasMinimum(type) ? BlockDecoder.decode(withoutHalf(scaleOffset(type))) : new float[scaled.length];
        for (int i = 0; i < scaled.length; i++) {
            scaled[i] = Math.abs(scaled[i]) + Math.abs(minimums[i]);
        }
        return scaled;
    }

    private TestWeight withoutHalf(int offset) {
        byte[] changed = data.clone();
        for (int at = offset; at < changed.length; at += type.blockBytes()) {
            Arrays.fill(changed, at, at + 2, (byte) 0);
        }
        return new TestWeight("test", type, rows, columns, changed);
    }

    private static float number(Fill fill, Random random) {
        return switch (fill) {
            case RANDOM -> (float) (0.05 * random.nextGaussian());
            case HIGHEST, LOWEST -> random.nextFloat(0.5f, 1);
            case HUGE -> random.nextBoolean() ? 65504 : -65504;
            case TINY -> random.nextInt(3) == 0 ? 0 : random.nextInt(-1023, 1024) * 0x1p-24f;
        };
    }

    private static void putScales(ElementType type, ByteBuffer data, int block, Fill fill, Random random) {
        switch (type) {
            case MXFP4 -> data.put(block, byteScale(fill, random, 118, 126, 190, 4));
            case NVFP4 -> {
                for (int i = 0; i < 4; i++) {
                    data.put(block + i, byteScale(fill, random, 0, 256, 0x7e, 8));
                }
            }
            case IQ1_M -> {
                int half = Float.floatToFloat16(number(fill, random));
                for (int i = 0; i < 4; i++) {
                    int at = block + 49 + 2 * i;
                    data.put(at, (byte) ((data.get(at) & 15) | (half >> (4 * i)) << 4));
                }
            }
            default -> {
                for (int i = 0; i < (hasMinimum(type) ? 2 : 1); i++) {
                    data.putShort(block + scaleOffset(type) + 2 * i, Float.floatToFloat16(number(fill, random)));
                }
            }
        }
    }

    private static byte byteScale(Fill fill, Random random, int usualFrom, int usualTo, int huge, int tinyTo) {
        return (byte)
                switch (fill) {
                    case RANDOM, HIGHEST, LOWEST -> random.nextInt(usualFrom, usualTo);
                    case HUGE -> huge;
                    case TINY -> random.nextInt(tinyTo);
                };
    }

    private static byte[] codes(ElementType type, Fill fill, Random random) {
        byte[] block = new byte[type.blockBytes()];
        switch (fill) {
            case HIGHEST -> highest(type, block);
            case LOWEST -> lowest(type, block);
            case RANDOM, HUGE, TINY -> random.nextBytes(block);
        }
        return block;
    }

    /** All ones but for the signs. A grid's last point is among its highest. */
    private static void highest(ElementType type, byte[] block) {
        repeat(block, 0, block.length, 0xff);
        switch (type) {
            case Q8_0 -> repeat(block, 0, block.length, 0x7f);
            case Q6_K -> repeat(block, 192, 208, 0x7f);
            case MXFP4, NVFP4 -> repeat(block, 0, block.length, 0x77);
            case IQ3_S -> repeat(block, 74, 106, 0);
            case IQ3_XXS -> repeat(block, 66, 98, 0, 0, 0, 0xf0);
            case IQ2_S -> repeat(block, 34, 66, 0);
            case IQ2_XS -> repeat(block, 2, 66, 0xff, 1);
            case IQ2_XXS -> repeat(block, 2, 66, 0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0xf0);
            case IQ1_M -> repeat(block, 32, 48, 0x77);
            case IQ1_S -> repeat(block, 34, 50, 0xff, 0x7f);
            default -> {}
        }
    }

    /** Zeros but for the signs and sub-scales, or all ones where those are the highest levels negated. */
    private static void lowest(ElementType type, byte[] block) {
        switch (type) {
            case Q8_0 -> repeat(block, 0, block.length, 0x80);
            case Q6_K -> repeat(block, 192, 208, 0x80);
            case Q4_K, Q5_K -> repeat(block, 4, 16, 0xff);
            case Q2_K -> repeat(block, 0, 16, 0xff);
            case MXFP4, NVFP4, IQ3_S, IQ3_XXS, IQ2_S, IQ2_XS, IQ2_XXS -> repeat(block, 0, block.length, 0xff);
            case IQ1_M -> {
                repeat(block, 32, 48, 0x88);
                repeat(block, 48, 56, 0xff);
            }
            case IQ1_S -> repeat(block, 34, 50, 0, 0xf0);
            default -> {}
        }
    }

    private static void repeat(byte[] block, int from, int to, int... pattern) {
        for (int i = from; i < to; i++) {
            block[i] = (byte) pattern[(i - from) % pattern.length];
        }
    }

    private static int scaleOffset(ElementType type) {
        return switch (type) {
            case Q6_K, Q3_K, TQ2_0, TQ1_0 -> type.blockBytes() - 2;
            case Q2_K -> 80;
            default -> 0;
        };
    }

    private static boolean hasMinimum(ElementType type) {
        return switch (type) {
            case Q4_1, Q5_1, Q2_K, Q4_K, Q5_K -> true;
            default -> false;
        };
    }
}
