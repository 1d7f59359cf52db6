package dev.lungo.runtime.profiler;

import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.Recording;

/** A capture's state, and the two instants between which it records. No method waits for more than a few stores. */
final class Window {
    enum State {
        WAIT_FOR_REQUEST,
        WARMUP,
        COLLECT_TRACE,
        PROCESS_TRACE
    }

    private final Recorder recorder;
    private final Clock clock;
    private volatile State state = State.WAIT_FOR_REQUEST;
    private volatile boolean opened;
    private volatile long startNanos;
    private volatile long endNanos;

    Window(Recorder recorder, Clock clock) {
        this.recorder = recorder;
        this.clock = clock;
    }

    State state() {
        return state;
    }

    boolean wasOpened() {
        return opened;
    }

    long startNanos() {
        return startNanos;
    }

    long endNanos() {
        return endNanos;
    }

    /** Each of these says whether it changed the state. */
    synchronized boolean warmUp() {
        if (state != State.WAIT_FOR_REQUEST) {
            return false;
        }
        state = State.WARMUP;
        return true;
    }

    synchronized boolean open(Recording recording) {
        if (state != State.WARMUP) {
            return false;
        }
        startNanos = clock.nanos();
        opened = true;
        state = State.COLLECT_TRACE;
        recorder.recordInto(recording);
        return true;
    }

    /** Before it has opened, this keeps it from ever opening. */
    synchronized boolean close() {
        if (state == State.PROCESS_TRACE) {
            return false;
        }
        if (state == State.COLLECT_TRACE) {
            recorder.recordInto(null);
        }
        endNanos = clock.nanos();
        state = State.PROCESS_TRACE;
        return true;
    }

    boolean touches(long start, long end) {
        return start <= endNanos && end >= startNanos && start <= end;
    }

    boolean clips(long start, long end) {
        return start < startNanos || end > endNanos;
    }

    long clip(long nanos) {
        return Math.clamp(nanos, startNanos, endNanos);
    }
}
