package dev.lungo.app;

import dev.lungo.DownloadListener;
import java.io.PrintStream;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Shows downloads: a bar in a terminal, and elsewhere a line now and then. */
final class DownloadProgress implements DownloadListener {
    private static final long LINE_INTERVAL_NANOS = 10_000_000_000L;
    /** Fits the narrowest usual terminal. */
    private static final int BAR_COLUMNS = 79;

    private static final int BAR_NAME_COLUMNS = 20;
    private static final int MEGABYTE = 1 << 20;

    private final PrintStream err;
    private final StreamKind kind;
    private String currentFile = "";
    private long lastLineNanos;
    private @Nullable ProgressBar bar;

    DownloadProgress(PrintStream err, StreamKind kind) {
        this.err = err;
        this.kind = kind;
    }

    @Override
    public void progress(String file, long doneBytes, long totalBytes) {
        boolean starts = !file.equals(currentFile);
        currentFile = file;
        if (starts) {
            endBar();
        }
        if (kind == StreamKind.TERMINAL && totalBytes >= MEGABYTE) {
            if (bar == null) {
                bar = startBar(Printable.line(file), doneBytes, totalBytes);
            }
            bar.stepTo(doneBytes);
            if (doneBytes == totalBytes) {
                endBar();
            }
        } else if (doneBytes == totalBytes) {
            err.println("Downloaded %s (%s)".formatted(Printable.line(file), Figures.size(totalBytes)));
        } else if (totalBytes >= MEGABYTE && (starts || System.nanoTime() - lastLineNanos >= LINE_INTERVAL_NANOS)) {
            lastLineNanos = System.nanoTime();
            err.println("Downloading %s: %s of %s"
                    .formatted(Printable.line(file), Figures.size(doneBytes), Figures.size(totalBytes)));
        }
    }

    void endBar() {
        if (bar != null) {
            bar.close();
            bar = null;
            err.println();
        }
    }

    private ProgressBar startBar(String name, long doneBytes, long totalBytes) {
        // A name's end tells the parts of a model apart.
        int excess = name.length() - BAR_NAME_COLUMNS;
        return new ProgressBarBuilder()
                .setTaskName(excess > 0 ? "..." + name.substring(excess + 3) : name)
                .setInitialMax(totalBytes)
                .startsFrom(doneBytes, Duration.ZERO)
                .setUnit(" MB", MEGABYTE)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .setConsumer(new DelegatingProgressBarConsumer(line -> err.print("\r" + line), BAR_COLUMNS))
                .build();
    }
}
