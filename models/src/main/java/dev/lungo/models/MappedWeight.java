package dev.lungo.models;

import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Rows that lie one after another in a mapped file. */
record MappedWeight(String name, ElementType type, int rows, int columns, MemorySegment data) implements Weight {
    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        into.copyFrom(slice(firstRow, rowCount));
    }

    @Override
    public void release(int firstRow, int rowCount) {
        slice(firstRow, rowCount).unload();
    }

    MemorySegment slice(int firstRow, int rowCount) {
        Objects.checkFromIndexSize(firstRow, rowCount, rows);
        return data.asSlice(firstRow * rowBytes(), rowCount * rowBytes());
    }

    /** Compares a piece at a time, so that two large tables are never resident together. */
    boolean holdsTheSameAs(MappedWeight other) {
        boolean same = type == other.type && rows == other.rows && columns == other.columns;
        int pieceRows = (int) Math.max(1, (16 << 20) / rowBytes());
        for (long row = 0; same && row < rows; row += pieceRows) {
            int count = (int) Math.min(pieceRows, rows - row);
            same = slice((int) row, count).mismatch(other.slice((int) row, count)) < 0;
            release((int) row, count);
            other.release((int) row, count);
        }
        return same;
    }
}
