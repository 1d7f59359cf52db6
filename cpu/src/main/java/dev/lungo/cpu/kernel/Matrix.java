package dev.lungo.cpu.kernel;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.List;

/** A weight in memory, in the one layout that its products and lookups share. */
public interface Matrix {
    /** Loads start at multiples of this many rows, which every layout's panel divides. */
    int LOAD_ROWS = 32;

    /**
     * Copies up to {@link #LOAD_ROWS} rows from the weight. Different rows may be loaded at once.
     *
     * @param staging room for that many rows as the weight stores them
     */
    void load(int firstRow, MemorySegment staging);

    /** Writes one row as floats. */
    void readRow(int row, long output);

    /** The most scratch memory that any of its products needs in one lane. */
    long scratchBytes();

    /** Ways that suit about this many tokens and threads, the best guess first. Each is right for any number, with the same bits. */
    List<? extends ProductPlan> plans(int tokens, int threads);

    long bytes();

    /** The same loaded matrix at another address, for timing products on memory that no cache holds. */
    Matrix copy(SegmentAllocator memory);
}
