package dev.lungo.graph.weights;

import java.lang.foreign.MemorySegment;

/** A matrix of a model, one row per output; a vector is one row. Any number of threads may read it at once. */
public interface Weight {
    /** The name that the model's file uses, for errors and listings. */
    String name();

    ElementType type();

    int rows();

    int columns();

    /** Copies whole rows, in {@link #type()}'s own layout, to the start of {@code into}. */
    void read(int firstRow, int rowCount, MemorySegment into);

    /** Says that these rows have been copied, so a mapped file's pages may leave the process. They stay readable. */
    default void release(int firstRow, int rowCount) {}

    default long rowBytes() {
        return type().bytes(columns());
    }

    default long bytes() {
        return Math.multiplyExact(rowBytes(), rows());
    }
}
