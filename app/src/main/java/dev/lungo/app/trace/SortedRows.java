package dev.lungo.app.trace;

import dev.lungo.LungoException;
import dev.lungo.runtime.files.FileFaults;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sorts rows of numbers by their columns in turn, and spills to a temporary file what memory should not hold. */
final class SortedRows implements AutoCloseable {
    private static final int ROWS_IN_MEMORY = 200_000;
    private static final int BUFFER_ROWS = 256;

    private final int width;
    private final int rowsInMemory;
    private final List<long[]> rows = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private @Nullable FileChannel file;

    /** A sorted stretch of the file, and the row that is next in it. */
    private final class Run {
        final long[] row = new long[width];
        private final ByteBuffer buffer = newBuffer().limit(0);
        private final long end;
        private long position;

        Run(long start, long end) {
            position = start;
            this.end = end;
        }

        boolean advance(FileChannel from) throws IOException {
            if (!buffer.hasRemaining()) {
                buffer.clear().limit((int) Math.min(buffer.capacity(), end - position));
                while (buffer.hasRemaining()) {
                    if (from.read(buffer, position + buffer.position()) < 0) {
                        throw new EOFException("the file has shrunk");
                    }
                }
                position += buffer.flip().limit();
            }
            if (!buffer.hasRemaining()) {
                return false;
            }
            Arrays.setAll(row, _ -> buffer.getLong());
            return true;
        }
    }

    SortedRows(int width) {
        this(width, ROWS_IN_MEMORY);
    }

    SortedRows(int width, int rowsInMemory) {
        this.width = width;
        this.rowsInMemory = rowsInMemory;
    }

    /** Missing columns are 0. */
    void add(long... row) {
        rows.add(row.length == width ? row : Arrays.copyOf(row, width));
        if (rows.size() == rowsInMemory) {
            spill();
        }
    }

    /** A row is valid only during the call. */
    void drain(Consumer<long[]> action) {
        FileChannel spilled = file;
        if (spilled == null) {
            rows.sort(Arrays::compare);
            rows.forEach(action);
            rows.clear();
            return;
        }
        spill();
        try {
            PriorityQueue<Run> queue = new PriorityQueue<>((a, b) -> Arrays.compare(a.row, b.row));
            for (Run run : runs) {
                if (run.advance(spilled)) {
                    queue.add(run);
                }
            }
            for (Run run = queue.poll(); run != null; run = queue.poll()) {
                action.accept(run.row);
                if (run.advance(spilled)) {
                    queue.add(run);
                }
            }
        } catch (IOException e) {
            throw cannotSpill(e);
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw cannotSpill(e);
        }
    }

    private void spill() {
        rows.sort(Arrays::compare);
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("lungo-", ".sort"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            long start = file.position();
            ByteBuffer buffer = newBuffer();
            for (int first = 0; first < rows.size(); first += BUFFER_ROWS) {
                LongBuffer numbers = buffer.clear().asLongBuffer();
                rows.subList(first, Math.min(first + BUFFER_ROWS, rows.size())).forEach(numbers::put);
                buffer.limit(Long.BYTES * numbers.position());
                while (buffer.hasRemaining()) {
                    file.write(buffer);
                }
            }
            runs.add(new Run(start, file.position()));
            rows.clear();
        } catch (IOException e) {
            throw cannotSpill(e);
        }
    }

    private ByteBuffer newBuffer() {
        return ByteBuffer.allocate(BUFFER_ROWS * width * Long.BYTES);
    }

    private static LungoException cannotSpill(IOException failure) {
        return new LungoException(
                "Cannot sort the trace's events in %s (%s). Name a folder with room in LUNGO_JAVA_OPTS=-Djava.io.tmpdir=DIR."
                        .formatted(System.getProperty("java.io.tmpdir"), FileFaults.reason(failure)),
                failure);
    }
}
