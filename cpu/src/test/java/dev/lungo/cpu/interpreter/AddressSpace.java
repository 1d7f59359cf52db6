package dev.lungo.cpu.interpreter;

import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The native memory that interpreted code may touch. Ranges may overlap, but neighbours do not join: one access lies
 * within one range. A range ends with its arena. Thread-safe; a run in progress may miss a revocation.
 */
public final class AddressSpace {
    record Range(long start, long end, boolean writable, MemorySegment.Scope scope, long serial) {
        boolean allows(long address, int bytes, boolean write) {
            return address >= start && address <= end - bytes && (writable || !write);
        }
    }

    private final AtomicLong serials = new AtomicLong();
    private final NavigableSet<Range> ranges =
            new ConcurrentSkipListSet<>(Comparator.comparingLong(Range::start).thenComparingLong(Range::serial));

    public void allowRead(MemorySegment segment) {
        allow(segment, false);
    }

    /** Allows reading too. */
    public void allowWrite(MemorySegment segment) {
        allow(segment, true);
    }

    /** Withdraws every range that lies within the segment. */
    public void revoke(MemorySegment segment) {
        long end = segment.address() + segment.byteSize();
        ranges.subSet(after(segment.address() - 1), after(end)).removeIf(range -> range.end() <= end);
    }

    @Nullable
    Range find(long address, int bytes, boolean write) {
        for (Range range = ranges.floor(after(address)); range != null; range = ranges.lower(range)) {
            if (!range.scope().isAlive()) {
                ranges.remove(range);
            } else if (range.allows(address, bytes, write)) {
                return range;
            }
        }
        return null;
    }

    /** Says where an address lies, as a stray access is usually just past a buffer. */
    String locate(long address) {
        Range below = ranges.floor(after(address));
        return below == null
                ? "below every allowed range"
                : "at offset %d of a %s range of %d bytes"
                        .formatted(
                                address - below.start(),
                                below.writable() ? "writable" : "read-only",
                                below.end() - below.start());
    }

    private void allow(MemorySegment segment, boolean writable) {
        if (!segment.isNative() || (writable && segment.isReadOnly())) {
            throw new IllegalArgumentException("Not native " + (writable ? "writable " : "") + "memory: " + segment);
        }
        long start = segment.address();
        ranges.add(new Range(start, start + segment.byteSize(), writable, segment.scope(), serials.incrementAndGet()));
    }

    /** A key that sorts after every range that starts at the address. */
    private static Range after(long address) {
        return new Range(address, address, false, MemorySegment.NULL.scope(), Long.MAX_VALUE);
    }
}
