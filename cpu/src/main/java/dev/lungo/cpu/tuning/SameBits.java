package dev.lungo.cpu.tuning;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.RowFormat;
import java.util.zip.CRC32;

/** Holds every candidate of a search to the bits of the first, so that tuning cannot change a result. */
final class SameBits {
    private long first = -1;

    boolean agrees(long rows, int count, int width) {
        CRC32 checksum = new CRC32();
        long strideBytes = RowFormat.F32.strideBytes(width);
        for (int row = 0; row < count; row++) {
            checksum.update(
                    Raw.ALL.asSlice(rows + row * strideBytes, 4L * width).asByteBuffer());
        }
        if (first < 0) {
            first = checksum.getValue();
        }
        return first == checksum.getValue();
    }
}
