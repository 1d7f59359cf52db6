package dev.lungo.runtime.executor;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The memory that a run works on. Make it once and reuse it: an executor checks its uses against it only the first
 * time. Allocations that are written must overlap no other, and all must stay open until the run has ended.
 */
public final class Buffers {
    private static final int REMEMBERED_FOOTPRINTS = 64;
    private static final long ON_HEAP = -1;

    private final MemorySegment[] segments;
    private final long[] addresses;
    private final long[] sizes;
    private final MemorySegment.Scope[] scopes;
    private volatile Footprint[] validated = {};

    private Buffers(MemorySegment[] segments) {
        this.segments = segments;
        addresses = new long[segments.length];
        sizes = new long[segments.length];
        Set<MemorySegment.Scope> distinct = new HashSet<>();
        for (int i = 0; i < segments.length; i++) {
            addresses[i] = segments[i].isNative() ? segments[i].address() : ON_HEAP;
            sizes[i] = segments[i].byteSize();
            distinct.add(segments[i].scope());
        }
        scopes = distinct.toArray(new MemorySegment.Scope[0]);
    }

    /** A segment's position in the list is its allocation index. */
    public static Buffers of(List<MemorySegment> allocations) {
        return new Buffers(allocations.toArray(new MemorySegment[0]));
    }

    public int count() {
        return segments.length;
    }

    public MemorySegment allocation(int index) {
        return segments[index];
    }

    long address(BufferUse use) {
        int allocation = use.allocation();
        if (allocation >= sizes.length || use.end() > sizes[allocation] || addresses[allocation] == ON_HEAP) {
            throw noAddress(use);
        }
        return addresses[allocation] + use.offset();
    }

    MemorySegment memory(BufferUse use) {
        return segments[use.allocation()].asSlice(use.offset(), use.length());
    }

    static int readSelector(MemorySegment memory, long offset, long length) {
        return length == 1
                ? memory.get(ValueLayout.JAVA_BYTE, offset)
                : memory.get(ValueLayout.JAVA_INT_UNALIGNED, offset);
    }

    /** Raw addresses have no checks of their own, so whatever would make one invalid is refused before a run. */
    void admit(Footprint footprint) {
        for (MemorySegment.Scope scope : scopes) {
            if (!scope.isAlive()) {
                throw new IllegalStateException(
                        "An allocation's arena has been closed. Keep it open while runs use it.");
            }
        }
        Footprint[] known = validated;
        for (Footprint candidate : known) {
            if (candidate == footprint) {
                return;
            }
        }
        footprint.validate(this);
        // A lost update only means validating once more.
        Footprint[] more = Arrays.copyOfRange(known, known.length < REMEMBERED_FOOTPRINTS ? 0 : 1, known.length + 1);
        more[more.length - 1] = footprint;
        validated = more;
    }

    private IllegalArgumentException noAddress(BufferUse use) {
        return new IllegalArgumentException(
                use.allocation() < sizes.length && addresses[use.allocation()] == ON_HEAP
                        ? "Allocation %d is on the Java heap and has no address. Use memory(use), or native memory."
                                .formatted(use.allocation())
                        : "The %s lies outside the run's buffers. Ask only for declared uses.".formatted(use));
    }
}
