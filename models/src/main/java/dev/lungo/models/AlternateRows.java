package dev.lungo.models;

import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A matrix's even or odd rows. {@code transformers} interleaves the gates and up projections of gpt-oss. */
record AlternateRows(Weight source, int parity) implements Weight {
    @Override
    public String name() {
        return source.name();
    }

    @Override
    public ElementType type() {
        return source.type();
    }

    @Override
    public int rows() {
        return source.rows() / 2;
    }

    @Override
    public int columns() {
        return source.columns();
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment both = arena.allocate(2 * rowBytes() * rowCount, 64);
            source.read(2 * firstRow, 2 * rowCount, both);
            for (long row = 0; row < rowCount; row++) {
                MemorySegment.copy(both, (2 * row + parity) * rowBytes(), into, row * rowBytes(), rowBytes());
            }
        }
    }

    @Override
    public void release(int firstRow, int rowCount) {
        source.release(2 * firstRow, 2 * rowCount);
    }
}
