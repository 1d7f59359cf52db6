package dev.lungo.runtime.profiler;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.files.FileFaults;
import dev.lungo.runtime.files.WholeFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** The profiler's files, which appear whole or not at all. */
final class TraceFile {
    private static final int BUFFER_BYTES = 1 << 16;

    /** The fastest level still shrinks a trace to a tenth, and leaves the cores to the program sooner. */
    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }

    private TraceFile() {}

    static void requireWritable(Path file) {
        try {
            WholeFile.requireWritable(file);
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
    }

    static void write(Path file, Trace trace) {
        String name = String.valueOf(file.getFileName());
        replace(file, plain -> {
            try (OutputStream out =
                    name.endsWith(".gz") ? new FastGzip(plain) : new BufferedOutputStream(plain, BUFFER_BYTES)) {
                trace.write(out, name);
            }
        });
    }

    static void replace(Path file, WholeFile.Content content) {
        try {
            WholeFile.replace(file, content);
        } catch (IOException e) {
            throw cannotWrite(file, e);
        } catch (UncheckedIOException e) {
            throw cannotWrite(file, requireNonNull(e.getCause()));
        }
    }

    private static UncheckedIOException cannotWrite(Path file, IOException failure) {
        return new UncheckedIOException("Cannot write " + file + ": " + FileFaults.reason(failure) + ".", failure);
    }
}
