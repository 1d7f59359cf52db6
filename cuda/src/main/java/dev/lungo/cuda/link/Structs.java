package dev.lungo.cuda.link;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;

/** Reads and writes structs by the names of their members. */
public final class Structs {
    private Structs() {}

    public static long offset(StructLayout struct, String member) {
        return struct.byteOffset(MemoryLayout.PathElement.groupElement(member));
    }
}
