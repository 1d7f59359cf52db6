package dev.lungo.cpu.interpreter;

import java.util.Random;

/** Seeded lanes that are awkward as floats, as 16-bit floats, or as integers of any size. */
final class Inputs {
    private static final int[] FLOATS = {
        0,
        1,
        0x007F_FFFF,
        0x0080_0000,
        0x0080_0001, // zero and the edges of the subnormals
        0x7F7F_FFFF,
        0x7F80_0000,
        0x7F80_0001,
        0x7FA1_2345,
        0x7FC0_0000,
        0x7FFF_FFFF, // the largest, infinity, NaNs
        0x3F00_0000,
        0x3F80_0000,
        0x3FC0_0000,
        0x4020_0000,
        0x3EFF_FFFF, // ties for integers
        0x4EFF_FFFF,
        0x4F00_0000,
        0x4F00_0001, // around 2^31
        0x477F_E000,
        0x477F_EFFF,
        0x477F_F000,
        0x3300_0000,
        0x3300_0001,
        0x387F_E000,
        0x3F80_1000,
        0x3F80_3000, // halves
        0x3F80_8000,
        0x3F81_8000,
        0x7F7F_8000, // ties for bfloats
        127,
        128,
        129,
        32_767,
        32_768,
        32_769,
        0x0100_0001,
        0x0100_0003, // limits of saturation and of exact floats
    };
    private static final int[] WORDS = {
        0, 1, 0x7F, 0x80, 0x81, 0xFF, 0x3FF, 0x400, 0x7BFF, 0x7C00, 0x7C01, 0x7F80, 0x7FFF
    };
    private static final int[] BYTES = {0, 1, 0x7F, 0x80, 0x81, 0xFF};

    private Inputs() {}

    static int[] lanes(Random random, int count) {
        int[] lanes = new int[count];
        // One kind at a time, so that extremes meet each other, and then all of them mixed.
        int kind = random.nextInt(8);
        for (int i = 0; i < count; i++) {
            lanes[i] = lane(random, kind < 6 ? kind : random.nextInt(6));
        }
        return lanes;
    }

    private static int lane(Random random, int kind) {
        return switch (kind) {
            case 0 -> pick(random, FLOATS) | (random.nextInt() & Integer.MIN_VALUE);
            case 1 -> pick(random, FLOATS) * (random.nextBoolean() ? 1 : -1);
            case 2 -> (pick(random, WORDS) << 16 | pick(random, WORDS)) ^ (random.nextInt() & 0x8000_8000);
            case 3 ->
                pick(random, BYTES) << 24 | pick(random, BYTES) << 16 | pick(random, BYTES) << 8 | pick(random, BYTES);
            case 4 -> Float.floatToRawIntBits((float) (random.nextGaussian() * 100));
            default -> random.nextInt();
        };
    }

    private static int pick(Random random, int[] values) {
        return values[random.nextInt(values.length)];
    }
}
