package dev.lungo.runtime.profiler;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Takes a requested capture through its states. Steps only move its window, and ticks do all the work. */
final class OnDemand extends Driver {
    private final Schedule schedule;
    private final Capture capture;
    private final Path file;
    private long iterationAtLastTick;
    /** Counted from the step that opens the window, since steps may pass the start while a request is accepted. */
    private volatile long endIteration = Long.MAX_VALUE;

    OnDemand(Profiler profiler, Session session, Schedule schedule, long id, Path file) {
        super(profiler, session);
        this.schedule = schedule;
        this.file = file;
        iterationAtLastTick = profiler.iteration();
        capture = new Capture(id, this, file);
    }

    Capture capture() {
        return capture;
    }

    @Override
    boolean step(long iteration) {
        if (!schedule.byIteration()) {
            return false;
        }
        Window window = session.window;
        boolean moved = iteration >= schedule.warmUp() && window.warmUp();
        if (iteration >= schedule.start() && window.open(session.recording)) {
            endIteration = iteration + schedule.length();
            return true;
        }
        return (iteration >= endIteration && window.close()) || moved;
    }

    @Override
    long tick(long now) {
        Window window = session.window;
        if (!schedule.byIteration() && now - schedule.warmUp() >= 0) {
            window.warmUp();
        }
        if (!session.isPrepared() && (window.state() == Window.State.WARMUP || window.wasOpened())) {
            session.prepare(schedule.startEpochMillis());
            if (window.wasOpened()) {
                session.findings.warn(
                        "Devices were not ready at the start. Ask for more ACTIVITIES_WARMUP_ITERATIONS.");
            }
            return 0;
        }
        if (window.state() == Window.State.WARMUP) {
            warmUp(now);
        }
        if (window.state() == Window.State.COLLECT_TRACE) {
            session.participants.start();
            if (!schedule.byIteration() && now - end() >= 0) {
                window.close();
            }
        }
        return switch (window.state()) {
            case WAIT_FOR_REQUEST -> until(schedule.warmUp(), now);
            case WARMUP -> until(schedule.start(), now);
            case COLLECT_TRACE -> until(end(), now);
            case PROCESS_TRACE -> {
                finish();
                yield Schedule.SECOND;
            }
        };
    }

    @Override
    void shutDown() {
        stopEarly();
        finish();
    }

    void stopEarly() {
        if (session.window.close()) {
            session.findings.set(Findings.Counter.STOPPED_EARLY, 1);
        }
    }

    void abandon(String reason) {
        end(Capture.Status.ABANDONED, reason);
    }

    private void warmUp(long now) {
        long iteration = profiler.iteration();
        // Work that is launched before the next tick may reach into the window.
        boolean startIsNear = schedule.byIteration()
                ? schedule.start() - iteration <= 1 + 2 * (iteration - iterationAtLastTick)
                : schedule.start() - now <= Schedule.SECOND;
        iterationAtLastTick = iteration;
        if (!startIsNear) {
            session.participants.discardRecords();
        } else if (!schedule.byIteration() && now - schedule.start() >= 0) {
            session.window.open(session.recording);
        }
    }

    /** A window that opened late still has its full length. */
    private long end() {
        return session.window.startNanos() + schedule.length();
    }

    private long until(long due, long now) {
        return schedule.byIteration() ? Schedule.SECOND : Math.clamp(due - now, 0, Schedule.SECOND);
    }

    private void finish() {
        if (!session.window.wasOpened()) {
            abandon(
                    session.hitCap()
                            ? "The warm-up reached " + session.capAdvice()
                            : "It was stopped before its window opened.");
            return;
        }
        try {
            session.stop();
            TraceFile.write(file, new Trace(session, profiler.labels()));
            end(Capture.Status.WRITTEN, null);
        } catch (RuntimeException | OutOfMemoryError e) {
            end(
                    Capture.Status.FAILED,
                    e instanceof UncheckedIOException ? e.getMessage() : "The trace could not be made: " + e);
        }
    }

    private void end(Capture.Status status, @Nullable String reason) {
        profiler.reset(this);
        capture.end(status, reason);
    }
}
