package dev.lungo.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lungo.runtime.files.WholeFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A float32 matrix in NumPy's format 1.0, written row by row. It gets its name only once it is complete. */
final class NpyFile implements AutoCloseable {
    private static final String MAGIC_AND_VERSION = "\u0093NUMPY\1\0";
    /** A multiple of 64, as the format asks, with room for any shape. */
    private static final int HEADER_BYTES = 128;

    private final Path target;
    private final @Nullable Path draft;
    private final FileChannel channel;
    private final FloatRows rows;

    private NpyFile(Path target, @Nullable Path draft, FileChannel channel) {
        this.target = target;
        this.draft = draft;
        this.channel = channel;
        rows = new FloatRows(channel);
    }

    static NpyFile create(Path path) {
        try {
            // Renaming would replace a pipe or a device, and not write to it.
            if (Files.exists(path) && !Files.isRegularFile(path)) {
                return new NpyFile(path, null, FileChannel.open(path, StandardOpenOption.WRITE));
            }
            Path target = OutputFile.behindLink(path);
            Path draft = WholeFile.draftOf(target);
            FileChannel channel = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            // For Ctrl-C.
            draft.toFile().deleteOnExit();
            return new NpyFile(target, draft, channel);
        } catch (IOException e) {
            throw Errors.cannot("write " + path, e);
        }
    }

    void begin(int rowCount, int columns) {
        String description = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + rowCount + ", " + columns + "), }";
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.put(MAGIC_AND_VERSION.getBytes(ISO_8859_1));
        int length = header.remaining() - Short.BYTES;
        header.putShort((short) length);
        header.put((description + " ".repeat(length - description.length() - 1) + "\n").getBytes(ISO_8859_1));
        try {
            rows.append(header.flip());
        } catch (IOException e) {
            throw Errors.cannot("write " + target, e);
        }
    }

    void append(float[] row) {
        try {
            rows.append(row);
        } catch (IOException e) {
            throw Errors.cannot("write " + target, e);
        }
    }

    void commit() {
        try {
            channel.close();
            if (draft != null) {
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            throw Errors.cannot("write " + target, e);
        }
    }

    /** Discards what was not committed. */
    @Override
    public void close() {
        try (channel) {
            if (draft != null) {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw Errors.cannot("remove " + draft, e);
        }
    }
}
