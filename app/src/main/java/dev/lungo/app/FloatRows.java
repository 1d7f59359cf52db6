package dev.lungo.app;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/** Rows of little-endian floats in a file, moved through one buffer. */
final class FloatRows {
    private final FileChannel channel;
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    FloatRows(FileChannel channel) {
        this.channel = channel;
    }

    void append(float[] row) throws IOException {
        emptyBuffer(row).asFloatBuffer().put(row);
        append(buffer);
    }

    void append(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    void read(int index, float[] row) throws IOException {
        long start = (long) index * emptyBuffer(row).capacity();
        while (buffer.hasRemaining()) {
            if (channel.read(buffer, start + buffer.position()) < 0) {
                throw new IOException("the file ends before row " + index);
            }
        }
        buffer.flip().asFloatBuffer().get(row);
    }

    private ByteBuffer emptyBuffer(float[] row) {
        int bytes = Math.multiplyExact(row.length, Float.BYTES);
        if (buffer.capacity() != bytes) {
            buffer = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        }
        return buffer.clear();
    }
}
