package dev.lungo.cpu.interpreter;

import java.util.Arrays;

/** The registers of one call, which start as poison. One thread only. */
final class Machine {
    static final int RSP = 4;
    /** NaN as a float and as two halves of either 16-bit format, and far from zero as an integer. */
    static final int POISON = 0x7FA5_7FA5;

    final long[] general = new long[16];
    final int[][] vectors = new int[32][16];
    final long[] masks = new long[8];
    final Memory memory;

    // Scratch space for one vector instruction.
    final Lanes lanes = new Lanes();
    final int[] loaded = new int[16];
    final int[] result = new int[16];

    // Only the flags that the known jumps read: ZF, and SF != OF.
    boolean zero;
    boolean less;
    /** The flags that hold a defined value, as iced's RflagsBits. */
    int definedFlags;

    boolean jumping;
    boolean returned;
    boolean upperHalvesDirty;

    Machine(Memory memory) {
        this.memory = memory;
        Arrays.setAll(general, Machine::poisonOf);
        Arrays.setAll(masks, Machine::poisonOf);
        for (int[] vector : vectors) {
            Arrays.fill(vector, POISON);
        }
        general[RSP] = memory.stackPointer();
    }

    /** Different for each register, so that a swap shows, and never a valid address. */
    static long poisonOf(int register) {
        return 0x5EAD_BEEF_5A5A_A500L + register * 0x0001_0000_0000_0011L;
    }

    void set(int register, long value) {
        if (register == RSP) {
            memory.moveStackPointer(value);
        }
        general[register] = value;
    }
}
