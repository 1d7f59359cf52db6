package dev.lungo.runtime.profiler;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** Turns each writing of one file into a request. The file stays, since other ranks may be watching it too. */
final class RequestWatcher {
    /** A writer may be halfway, so the file must have stayed the same for this long. */
    private static final long SETTLED_NANOS = Schedule.SECOND / 2;

    private final Profiler profiler;
    private final Path file;
    private final Path folder;
    private final Path statusFile;
    // Empty while there is no such file.
    private List<Object> handled;
    private List<Object> seen;
    private long seenSinceNanos;
    /** The replies that are still changing, and the last one. */
    private final List<Capture> replies = new ArrayList<>();

    private String written = "";

    RequestWatcher(Profiler profiler, Path file, Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException("Traces cannot go into " + folder + ", which is not a folder.");
        }
        this.profiler = profiler;
        this.file = file;
        this.folder = folder;
        statusFile = folder.resolve(
                file.getFileName() + "." + ProcessHandle.current().pid() + ".status");
        handled = signature();
        seen = handled;
    }

    synchronized void poll(long nowNanos) {
        List<Object> now = signature();
        if (!now.equals(seen)) {
            seen = now;
            seenSinceNanos = nowNanos;
        } else if (!now.equals(handled) && nowNanos - seenSinceNanos >= SETTLED_NANOS) {
            handled = now;
            if (now.isEmpty()) {
                // A capture by steps waits for as long as there are none, so there must be a way to end it.
                replies.forEach(Capture::stop);
            } else {
                replies.removeIf(Capture::hasEnded);
                replies.add(request());
            }
        }
    }

    /** Brings the status file up to date. */
    synchronized void reply() {
        StringBuilder text = new StringBuilder();
        for (Capture capture : replies) {
            text.append(capture).append('\n');
            capture.warnings()
                    .forEach(warning -> text.append("Warning: ").append(warning).append('\n'));
            if (capture.status() == Capture.Status.WRITTEN) {
                text.append("Counters: ").append(capture.counters()).append('\n');
            }
        }
        if (written.contentEquals(text)) {
            return;
        }
        written = text.toString();
        try {
            TraceFile.replace(statusFile, out -> out.write(written.getBytes(UTF_8)));
        } catch (UncheckedIOException e) {
            Findings.logger().log(System.Logger.Level.WARNING, String.valueOf(e.getMessage()));
        }
    }

    private Capture request() {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(4 * CaptureRequest.MAX_CHARACTERS + 1);
            int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
            String text = new String(bytes, mark == 0xFEFF || mark == 0xFFFE ? UTF_16 : UTF_8);
            return profiler.request(CaptureRequest.parse(text).confinedTo(folder));
        } catch (IllegalArgumentException e) {
            return profiler.refuse(e.getMessage());
        } catch (IOException e) {
            return profiler.refuse("Cannot read " + file + ": " + FileFaults.reason(e) + ".");
        }
    }

    /** Reading a pipe could wait for ever, so only a plain file counts. */
    private List<Object> signature() {
        try {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            return found.isRegularFile()
                    ? List.of(found.lastModifiedTime(), found.size(), String.valueOf(found.fileKey()))
                    : List.of();
        } catch (IOException absent) {
            return List.of();
        }
    }
}
