package dev.lungo.models;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** The columns of a float matrix, seen as rows. {@code transformers} stores GPT-2's layers with a row per input. */
final class TransposedWeight implements Weight {
    /** A cache line of floats from each stored row. */
    private static final int TILE_ROWS = 16;

    private final MappedWeight stored;
    private final AtomicLong releasedRows = new AtomicLong();

    TransposedWeight(MappedWeight stored) {
        this.stored = stored;
    }

    @Override
    public String name() {
        return stored.name();
    }

    @Override
    public ElementType type() {
        return stored.type();
    }

    @Override
    public int rows() {
        return stored.columns();
    }

    @Override
    public int columns() {
        return stored.rows();
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        Objects.checkFromIndexSize(firstRow, rowCount, rows());
        for (int tile = 0; tile < rowCount; tile += TILE_ROWS) {
            for (int column = 0; column < columns(); column++) {
                long from = (long) column * stored.columns() + firstRow + tile;
                spread(from, into, (long) tile * columns() + column, Math.min(TILE_ROWS, rowCount - tile));
            }
        }
    }

    /** Every row has an element on every page, so the pages leave only when all rows have been copied. */
    @Override
    public void release(int firstRow, int rowCount) {
        if (releasedRows.addAndGet(rowCount) >= rows()) {
            releasedRows.set(0);
            stored.release(0, stored.rows());
        }
    }

    /** Copies neighbouring stored elements down a column. */
    private void spread(long from, MemorySegment into, long to, int count) {
        MemorySegment data = stored.data();
        long stride = columns();
        if (type() == ElementType.F32) {
            for (int i = 0; i < count; i++) {
                into.setAtIndex(JAVA_INT_UNALIGNED, to + i * stride, data.getAtIndex(JAVA_INT_UNALIGNED, from + i));
            }
        } else {
            for (int i = 0; i < count; i++) {
                into.setAtIndex(JAVA_SHORT_UNALIGNED, to + i * stride, data.getAtIndex(JAVA_SHORT_UNALIGNED, from + i));
            }
        }
    }
}
