package dev.lungo.cpu.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.List;

/**
 * Zeroed memory, committed only where it is touched and returned all at once. Unlike an arena's segments, these do
 * not know when they are closed: the owner must have stopped every kernel first.
 */
public final class NativeMemory implements SegmentAllocator, AutoCloseable {
    private static final long HUGE_PAGE = 2 << 20;
    private static final long BLOCK_BYTES = 256 << 20;
    private static final long CACHE_LINE = 64;

    private record Block(long address, long bytes) {}

    private final boolean hugePages;
    private final List<Block> blocks = new ArrayList<>();
    private long next;
    private long end;

    private NativeMemory(boolean hugePages) {
        this.hugePages = hugePages;
    }

    /** For memory that is used throughout. Huge pages spare TLB misses, which cost most in a virtual machine. */
    public static NativeMemory dense() {
        return new NativeMemory(true);
    }

    /** For memory of which scattered parts are used, where huge pages would commit far more than those. */
    public static NativeMemory sparse() {
        return new NativeMemory(false);
    }

    /** Always aligned to a cache line, whatever is asked. */
    @Override
    public synchronized MemorySegment allocate(long byteSize, long byteAlignment) {
        long rounded = Math.multiplyExact(Math.ceilDiv(Math.max(byteSize, 1), CACHE_LINE), CACHE_LINE);
        if (rounded > end - next) {
            grow(Math.max(rounded, BLOCK_BYTES));
        }
        MemorySegment segment = Raw.ALL.asSlice(next, byteSize);
        next += rounded;
        return segment;
    }

    private void grow(long bytes) {
        long padded = Math.addExact(bytes, HUGE_PAGE);
        long address = Libc.reserve(padded);
        if (address == 0) {
            throw new IllegalStateException("The system refused %,d MB of memory. Use a smaller model, context or step."
                    .formatted(bytes >> 20));
        }
        blocks.add(new Block(address, padded));
        next = Math.ceilDiv(address, HUGE_PAGE) * HUGE_PAGE;
        end = next + bytes;
        Libc.adviseHugePages(next, bytes, hugePages);
    }

    @Override
    public synchronized void close() {
        blocks.forEach(block -> Libc.release(block.address(), block.bytes()));
        blocks.clear();
        next = 0;
        end = 0;
    }
}
