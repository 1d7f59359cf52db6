package dev.lungo.cpu.vector;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Floats that one thread uses within one kernel call. They are freed after the thread has ended. */
final class Scratch {
    /** Half of a small first-level cache, leaving room for what they multiply. */
    static final int FLOATS = 4096;

    private static final ThreadLocal<MemorySegment> MEMORY =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(4L * FLOATS, 64));

    private Scratch() {}

    static long address() {
        return MEMORY.get().address();
    }
}
