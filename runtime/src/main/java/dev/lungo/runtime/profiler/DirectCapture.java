package dev.lungo.runtime.profiler;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A capture that its caller starts, stops and writes. Closing it frees the profiler for the next. */
public final class DirectCapture implements AutoCloseable {
    /** Ticks only stop the devices once the cap has closed the window. */
    static final class Control extends Driver {
        Control(Profiler profiler, Session session) {
            super(profiler, session);
        }

        @Override
        boolean step(long iteration) {
            return false;
        }

        @Override
        long tick(long nowNanos) {
            if (session.window.state() == Window.State.PROCESS_TRACE) {
                session.stop();
            }
            return Schedule.SECOND;
        }

        @Override
        void shutDown() {
            session.stop();
        }
    }

    private final Profiler profiler;
    private final Findings findings;
    // Guarded by the profiler's lock.
    private @Nullable Control control;
    private @Nullable Trace trace;

    DirectCapture(Control control) {
        this.control = control;
        profiler = control.profiler;
        findings = control.session.findings;
    }

    /** @throws IllegalStateException if it has been started or closed, or its devices have already reached the cap */
    public void start() {
        synchronized (profiler.lock) {
            Session session = session();
            if (!session.window.open(session.recording)) {
                throw new IllegalStateException(
                        session.hitCap()
                                ? "The capture reached " + session.capAdvice()
                                : "A capture starts only once. Configure another.");
            }
            session.participants.start();
        }
    }

    /** Does nothing if it has already stopped, as it does by itself at the cap. */
    public void stop() {
        synchronized (profiler.lock) {
            session().stop();
        }
    }

    /** Switches the tracing of devices off or on again. */
    public void traceDevices(boolean on) {
        synchronized (profiler.lock) {
            session().participants.traceDevices(on);
        }
    }

    /**
     * Stops, and writes the trace to exactly this file, gzipped if its name ends in {@code .gz}.
     *
     * @throws java.io.UncheckedIOException if it cannot be written. The trace is kept, and may be written elsewhere
     */
    public void write(Path file) {
        synchronized (profiler.lock) {
            TraceFile.write(file, trace());
        }
    }

    /** Stops, and writes the trace as JSON. The stream stays open. */
    public void write(OutputStream out) {
        synchronized (profiler.lock) {
            trace().write(out, "trace");
        }
    }

    /** As {@link Capture#counters}. */
    public Map<String, Long> counters() {
        return findings.counters();
    }

    public List<String> warnings() {
        return findings.warnings();
    }

    @Override
    public void close() {
        synchronized (profiler.lock) {
            if (control != null) {
                profiler.reset(control);
            }
            control = null;
            trace = null;
        }
    }

    private Trace trace() {
        Session session = session();
        if (!session.window.wasOpened()) {
            throw new IllegalStateException("The capture was never started, so there is no trace.");
        }
        if (trace == null) {
            session.stop();
            trace = new Trace(session, profiler.labels());
        }
        return trace;
    }

    private Session session() {
        if (control == null) {
            throw new IllegalStateException("The capture is closed.");
        }
        return control.session;
    }
}
