package dev.lungo.cuda.weights;

import static dev.lungo.cuda.weights.Packing.CHUNK;
import static dev.lungo.cuda.weights.Packing.TILE_ROWS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.graph.weights.BlockParts;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Rewrites rows from a file's layout into a {@link Packing}, without loss. For one thread. */
final class Packer {
    private static final int LANES = 32;
    /** The lanes that share a pair of rows read the same factors. */
    private static final int ROW_PAIRS = 8;

    private final Packing packing;
    private final ElementType type;
    private final int columns;
    private final long rowBytes;
    private final int[] chunk;

    Packer(Packing packing, int columns) {
        this.packing = packing;
        this.columns = columns;
        type = packing.type();
        rowBytes = type.bytes(columns);
        chunk = new int[packing.chunkBytes() / 4];
    }

    /** Fills whole tiles of {@code into}, with zeros after the last row and column. */
    void pack(Weight weight, int firstRow, int rows, MemorySegment into) {
        long tileBytes = packing.tileBytes(columns);
        if (!type.isQuantized() && columns % CHUNK == 0 && rows % TILE_ROWS == 0) {
            weight.read(firstRow, rows, into);
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment source = arena.allocate(TILE_ROWS * rowBytes, 64);
            for (int done = 0; done < rows; done += TILE_ROWS) {
                int count = Math.min(TILE_ROWS, rows - done);
                weight.read(firstRow + done, count, source);
                MemorySegment tile = into.asSlice(done / TILE_ROWS * tileBytes, tileBytes);
                if (type.isQuantized()) {
                    packTile(source, count, tile);
                } else {
                    padTile(source, count, tile);
                }
            }
        }
    }

    private void padTile(MemorySegment source, int rows, MemorySegment tile) {
        tile.fill((byte) 0);
        for (int row = 0; row < rows; row++) {
            MemorySegment.copy(source, row * rowBytes, tile, row * (tile.byteSize() / TILE_ROWS), rowBytes);
        }
    }

    private void packTile(MemorySegment source, int rows, MemorySegment tile) {
        for (int start = 0; start < columns; start += CHUNK) {
            Arrays.fill(chunk, 0);
            for (int row = 0; row < rows; row++) {
                for (int input = 0; input < Math.min(CHUNK, columns - start); input += packing.group()) {
                    long block = row * rowBytes + (long) ((start + input) / type.blockElements()) * type.blockBytes();
                    packGroup(source, block, (start + input) % type.blockElements(), row, input);
                }
            }
            MemorySegment.copy(chunk, 0, tile, JAVA_INT, 4L * chunk.length * (start / CHUNK), chunk.length);
        }
    }

    /** The group that starts at {@code element} of a block, and at {@code input} of the chunk. */
    private void packGroup(MemorySegment source, long block, int element, int row, int input) {
        int low = packing.lowBits();
        int high = packing.highBits();
        for (int i = 0; i < packing.group(); i += 8) {
            long codes = BlockParts.codes(type, source, block, (element + i) / 8) << (type == ElementType.Q1_0 ? 1 : 0);
            putCodes(0, low, row, input + i, codes);
            if (high > 0) {
                putCodes(2 * LANES * low, high, row, input + i, codes >>> low);
            }
        }
        int scales = 2 * LANES * (low + high);
        int group = input / packing.group();
        float scale = BlockParts.scale(type, source, block, element);
        putFactor(scales, row, group, scale, BlockParts.multiplier(type, source, block, element));
        if (BlockParts.hasMinimum(type)) {
            putFactor(
                    scales + packing.factorBytes() / 4,
                    row,
                    group,
                    BlockParts.minimum(type, source, block),
                    BlockParts.minimumMultiplier(type, source, block, element));
        }
    }

    /** The low {@code bits} of eight codes: two pairs each for two neighbouring lanes. */
    private void putCodes(int field, int bits, int row, int input, long codes) {
        int lane = 4 * (row % ROW_PAIRS) + input % 16 / 4;
        int mask = (1 << bits) - 1;
        for (int i = 0; i < 4; i++) {
            int two = (int) (codes >>> (16 * i));
            int position = (input / 16 * 4 + 2 * (i % 2) + row / ROW_PAIRS) * bits;
            int pair = (two & mask) | (two >>> 8 & mask) << 16;
            chunk[field + place(position / 16, 2 * bits, lane + i / 2, LANES)] |= pair << (position % 16);
        }
    }

    private void putFactor(int field, int row, int group, float value, int multiplier) {
        int groups = CHUNK / packing.group();
        int reader = row % ROW_PAIRS;
        int side = row / ROW_PAIRS;
        int bits = packing.scalesAreBfloat()
                ? Float.floatToRawIntBits(value) >>> 16
                : Float.floatToFloat16(value / packing.scaleUnit()) & 0xffff;
        if (packing.multipliers()) {
            chunk[field + reader] |= bits << (16 * side);
            chunk[field + ROW_PAIRS + place(group / 2, groups / 2, reader, ROW_PAIRS)] |=
                    (multiplier + 128) << (8 * (group % 2 * 2 + side));
        } else {
            chunk[field + place(group, groups, reader, ROW_PAIRS)] |= bits << (16 * side);
        }
    }

    /** Where one of a reader's words lies: readers take turns, in vectors of up to four words. */
    private static int place(int word, int words, int reader, int readers) {
        return words < 4 ? reader * words + word : ((word >> 2) * readers + reader) * 4 + (word & 3);
    }
}
