package dev.lungo.graph.weights;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;

/** The files that {@code tools/make_block_fixtures.py} writes. */
final class BlockFixtures {
    private BlockFixtures() {}

    record Matrix(String name, ElementType type, int rows, int columns, byte[] data) implements Weight {
        @Override
        public void read(int firstRow, int rowCount, MemorySegment into) {
            MemorySegment.copy(MemorySegment.ofArray(data), firstRow * rowBytes(), into, 0, rowCount * rowBytes());
        }
    }

    static byte[] bytes(String name) throws IOException {
        try (InputStream in = BlockFixtures.class.getResourceAsStream("/blocks/" + name)) {
            return in.readAllBytes();
        }
    }
}
