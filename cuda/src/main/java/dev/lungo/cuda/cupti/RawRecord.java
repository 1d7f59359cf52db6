package dev.lungo.cuda.cupti;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.lungo.cuda.link.Structs;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;

/** One of CUPTI's records, read by the names of its members. */
record RawRecord(MemorySegment memory, StructLayout layout) {
    int int8(String member) {
        return memory.get(JAVA_BYTE, Structs.offset(layout, member));
    }

    int int16(String member) {
        return memory.get(JAVA_SHORT, Structs.offset(layout, member));
    }

    int int32(String member) {
        return memory.get(JAVA_INT, Structs.offset(layout, member));
    }

    long int64(String member) {
        return memory.get(JAVA_LONG_UNALIGNED, Structs.offset(layout, member));
    }
}
