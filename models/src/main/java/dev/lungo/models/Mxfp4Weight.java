package dev.lungo.models;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;

/** MXFP4 as safetensors holds it: the scales apart, and neighbours in one byte, where GGUF has elements 16 apart. */
record Mxfp4Weight(String name, int rows, int columns, MemorySegment codes, MemorySegment scales) implements Weight {
    static final int CODE_BYTES = 16;

    @Override
    public ElementType type() {
        return ElementType.MXFP4;
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        byte[] from = slice(codes, CODE_BYTES, firstRow, rowCount).toArray(JAVA_BYTE);
        byte[] exponents = slice(scales, 1, firstRow, rowCount).toArray(JAVA_BYTE);
        byte[] blocks = new byte[exponents.length * (1 + CODE_BYTES)];
        for (int block = 0, at = 0; block < exponents.length; block++) {
            blocks[at++] = exponents[block];
            for (int i = block * CODE_BYTES; i < block * CODE_BYTES + CODE_BYTES / 2; i++) {
                int early = from[i] & 0xff;
                int late = from[i + CODE_BYTES / 2] & 0xff;
                blocks[at++] = (byte) ((early & 15) | (late << 4));
                blocks[at++] = (byte) ((early >> 4) | (late & 0xf0));
            }
        }
        into.copyFrom(MemorySegment.ofArray(blocks));
    }

    @Override
    public void release(int firstRow, int rowCount) {
        slice(codes, CODE_BYTES, firstRow, rowCount).unload();
        slice(scales, 1, firstRow, rowCount).unload();
    }

    private MemorySegment slice(MemorySegment all, long blockBytes, int firstRow, int rowCount) {
        long rowBytes = blockBytes * (columns / type().blockElements());
        return all.asSlice(firstRow * rowBytes, rowCount * rowBytes);
    }
}
