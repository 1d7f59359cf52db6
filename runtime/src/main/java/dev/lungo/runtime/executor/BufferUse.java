package dev.lungo.runtime.executor;

import java.util.Objects;

/**
 * A range of bytes that a thunk reads or writes. Two uses conflict if one writes and they share a byte or are the
 * same empty range.
 *
 * @param allocation a position in the run's {@link Buffers}
 */
public record BufferUse(int allocation, long offset, long length, Access access) {
    public BufferUse {
        Objects.requireNonNull(access, "access");
        if (allocation < 0 || offset < 0 || length < 0 || length > Long.MAX_VALUE - offset) {
            throw new IllegalArgumentException(
                    "Allocation %d, offset %d, length %d is no range: none may be negative, and the end must fit a long."
                            .formatted(allocation, offset, length));
        }
    }

    public static BufferUse read(int allocation, long offset, long length) {
        return new BufferUse(allocation, offset, length, Access.READ);
    }

    /** A write, which may also read. */
    public static BufferUse write(int allocation, long offset, long length) {
        return new BufferUse(allocation, offset, length, Access.WRITE);
    }

    /** The offset just past the last byte. */
    public long end() {
        return offset + length;
    }

    public boolean writes() {
        return access == Access.WRITE;
    }

    @Override
    public String toString() {
        return "%s of bytes [%d, %d) of allocation %d"
                .formatted(writes() ? "write" : "read", offset, end(), allocation);
    }
}
