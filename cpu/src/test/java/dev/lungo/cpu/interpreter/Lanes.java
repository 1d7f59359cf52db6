package dev.lungo.cpu.interpreter;

/** The inputs of one vector instruction, as 32-bit lanes. */
final class Lanes {
    /** The destination before the instruction. */
    int[] old = {};
    /** The first source. */
    int[] a = {};
    /** The second source, or the only one again. */
    int[] b = {};
    /** How many lanes the result has. */
    int count;

    int immediate;

    /** Element {@code i} of 1, 2 or 4 bytes, sign-extended. */
    static int element(int[] vector, int bytes, int i) {
        return switch (bytes) {
            case 1 -> (byte) (vector[i / 4] >> (i % 4 * 8));
            case 2 -> (short) (vector[i / 2] >> (i % 2 * 16));
            default -> vector[i];
        };
    }

    static void setElement(int[] vector, int bytes, int i, int value) {
        if (bytes == 4) {
            vector[i] = value;
            return;
        }
        int lane = i * bytes / 4;
        int shift = i * bytes % 4 * 8;
        int field = ((1 << (8 * bytes)) - 1) << shift;
        vector[lane] = (vector[lane] & ~field) | ((value << shift) & field);
    }
}
