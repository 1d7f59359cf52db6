package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.DownloadListener;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;

/** The standard streams. Results go to the output; everything else goes to the error stream. */
final class Console implements AutoCloseable {
    /** The output was a pipe, and nobody reads it any more. */
    static final class ReaderLeft extends RuntimeException {
        ReaderLeft(IOException cause) {
            super(cause);
        }
    }

    record Kinds(StreamKind in, StreamKind out, StreamKind err) {}

    private final InputStream in;
    private final OutputStream out;
    private final PrintStream err;
    private final Kinds kinds;
    private final DownloadProgress downloads;

    Console(InputStream in, OutputStream out, PrintStream err, Kinds kinds) {
        this.in = in;
        this.out = out;
        this.err = err;
        this.kinds = kinds;
        downloads = new DownloadProgress(err, kinds.err());
    }

    static Console ofProcess() {
        // System.out would hide a failed write.
        return new Console(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                System.err,
                new Kinds(StreamKind.of(0), StreamKind.of(1), StreamKind.of(2)));
    }

    InputStream in() {
        return in;
    }

    boolean isInteractive() {
        return kinds.in() == StreamKind.TERMINAL;
    }

    DownloadListener downloads() {
        return downloads;
    }

    /** Writes at once, as UTF-8: exactly, unless a terminal is reading. */
    void print(String result) {
        try {
            out.write((kinds.out() == StreamKind.TERMINAL ? Printable.text(result) : result).getBytes(UTF_8));
        } catch (IOException e) {
            // The message cannot tell a broken pipe from a full disk, since the system translates it.
            throw kinds.out() == StreamKind.PIPE ? new ReaderLeft(e) : Errors.cannot("write the output", e);
        }
    }

    void println(String result) {
        print(result + "\n");
    }

    /** Prints topics and findings in two columns. */
    void printTable(Map<String, String> rows) {
        int width = rows.keySet().stream().mapToInt(String::length).max().orElse(0) + 2;
        rows.forEach((topic, finding) -> println(topic + " ".repeat(width - topic.length()) + finding));
    }

    void note(String text) {
        err.println(Printable.text(text));
    }

    void error(String message) {
        err.println("lungo: " + Printable.line(message));
    }

    /** Ends the bar of a download that failed, so that the error has its own line. */
    @Override
    public void close() {
        downloads.endBar();
    }
}
