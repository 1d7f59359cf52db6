package dev.lungo.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.LungoException;
import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A command under {@code --profile}. Its trace is written whether it ends well, fails or is interrupted. */
final class ProfiledRun {
    private final DirectCapture capture;
    private final Path file;
    private final Console console;
    private boolean ended;

    private ProfiledRun(DirectCapture capture, Path file, Console console) {
        this.capture = capture;
        this.file = file;
        this.console = console;
    }

    static void run(Runnable command, @Nullable String fileName, List<String> keys, Console console) {
        if (fileName == null) {
            throw new UsageException("--profile-key needs --profile FILE.");
        }
        CaptureRequest request = request(keys);
        Path file = OutputFile.checked(fileName);
        requireReplaceable(file);
        ProfiledRun run = new ProfiledRun(Profiler.global().configure(request), file, console);
        Thread hook = new Thread(run::endAfterFailure, "lungo-profile");
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            run.capture.start();
            command.run();
            run.end();
        } catch (UsageException e) {
            run.discard();
            throw e;
        } finally {
            run.endAfterFailure();
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException alreadyExiting) {
                // The hook finds the run ended.
            }
        }
    }

    /** Someone who takes --profile for a switch names their model here. */
    private static void requireReplaceable(Path file) {
        if (file.toFile().length() == 0) {
            return;
        }
        try (InputStream plain = Files.newInputStream(file);
                InputStream in = file.toString().endsWith(".gz") ? new GZIPInputStream(plain) : plain) {
            if (new String(in.readNBytes(64), UTF_8).contains("\"lungoFormat\"")) {
                return;
            }
        } catch (IOException notATrace) {
            // It is refused below.
        }
        throw new UsageException(
                "--profile would replace %s, which is not a trace. Give it a new name, such as run.json.gz."
                        .formatted(file));
    }

    private static CaptureRequest request(List<String> keys) {
        try {
            // The user's lines must keep their numbers, so the default comes last.
            boolean saysShapes =
                    keys.stream().anyMatch(key -> key.toUpperCase(Locale.ROOT).contains("INPUT_SHAPES"));
            return CaptureRequest.parse(
                    String.join("\n", keys) + (saysShapes ? "" : "\nPROFILE_REPORT_INPUT_SHAPES=true"));
        } catch (IllegalArgumentException e) {
            throw new UsageException("--profile-key: " + e.getMessage());
        }
    }

    private synchronized void end() {
        if (ended) {
            return;
        }
        try {
            capture.write(file);
            console.note("The trace is in " + file + ". Read it with lungo trace summary.");
        } catch (UncheckedIOException e) {
            throw new LungoException(String.valueOf(e.getMessage()), e);
        } finally {
            discard();
        }
    }

    /** The command's own failure is the one to report. */
    private void endAfterFailure() {
        try {
            end();
        } catch (LungoException | IllegalStateException e) {
            console.error(String.valueOf(e.getMessage()));
        }
    }

    private synchronized void discard() {
        ended = true;
        capture.close();
    }
}
