package dev.lungo.runtime.profiler;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The reply to an on-demand request, which follows the capture to its end. Any thread may use it. */
public final class Capture {
    /** More may be added. */
    public enum Status {
        REFUSED,
        /** Accepted, but not yet warming up. */
        PENDING,
        WARMING_UP,
        COLLECTING,
        PROCESSING,
        WRITTEN,
        /** It ended without a trace. */
        ABANDONED,
        FAILED
    }

    private final long id;
    private final Findings findings;
    private final @Nullable Path file;
    private final CountDownLatch ended = new CountDownLatch(1);
    /** Null at the end, so that keeping this reply does not keep the records. */
    private volatile @Nullable OnDemand driver;

    private volatile Status outcome = Status.REFUSED;
    private volatile @Nullable String reason;

    Capture(long id, OnDemand driver, Path file) {
        this.id = id;
        this.driver = driver;
        this.file = file;
        findings = driver.session.findings;
    }

    Capture(long id, @Nullable String refusal) {
        this.id = id;
        file = null;
        findings = new Findings();
        end(Status.REFUSED, refusal);
    }

    /** Differs from that of every other request to the profiler. */
    public long id() {
        return id;
    }

    public Status status() {
        OnDemand running = driver;
        return running == null
                ? outcome
                : switch (running.session.window.state()) {
                    case WAIT_FOR_REQUEST -> Status.PENDING;
                    case WARMUP -> Status.WARMING_UP;
                    case COLLECT_TRACE -> Status.COLLECTING;
                    case PROCESS_TRACE -> Status.PROCESSING;
                };
    }

    /** Why it was refused or abandoned, or why it failed. */
    public Optional<String> reason() {
        return Optional.ofNullable(reason);
    }

    /** Where the trace will be once it is written. Empty if the request was refused. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** Dropped records, early stops and overheads, as in the trace. They are complete at the end. */
    public Map<String, Long> counters() {
        return findings.counters();
    }

    public List<String> warnings() {
        return findings.warnings();
    }

    /** Waits for the end, but no longer than this, and gives the status. */
    public Status await(Duration timeout) throws InterruptedException {
        boolean _ = ended.await(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        return status();
    }

    /** Closes the window now, so that what it holds is written. Before the window, this abandons the capture. */
    public void stop() {
        OnDemand running = driver;
        if (running != null) {
            running.stopEarly();
            running.profiler.wake();
        }
    }

    /** Switches the tracing of devices off or on again. It does nothing before the warm-up or after the window. */
    public void traceDevices(boolean on) {
        OnDemand running = driver;
        if (running != null) {
            running.profiler.traceDevices(running, on);
        }
    }

    /** For people to read. */
    @Override
    public String toString() {
        String detail = reason != null ? reason : String.valueOf(file);
        return "Capture " + id + " " + status().name().toLowerCase(Locale.ROOT).replace('_', ' ') + ": " + detail;
    }

    boolean hasEnded() {
        return driver == null;
    }

    void end(Status status, @Nullable String why) {
        reason = why;
        outcome = status;
        driver = null;
        ended.countDown();
    }
}
