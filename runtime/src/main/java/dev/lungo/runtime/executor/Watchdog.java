package dev.lungo.runtime.executor;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Enforces deadlines and reports stalls from a thread of its own, since a run's threads may all be stuck. The thread
 * exists only while runs ask for it. A scheduled executor would allocate for every run; an alarm is reused.
 */
final class Watchdog {
    private static final long NEVER = RunOptions.NEVER;
    /** How long an aborted run may take to end before its stall report is logged. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long ORIGIN = System.nanoTime();

    /** Guards every field of this class and of the alarms in the list. */
    private static final List<Alarm> ALARMS = new ArrayList<>();

    private static boolean running;
    private static long nextLook = NEVER;
    private static long lastNeeded;

    private Watchdog() {}

    /** The times, counted from {@link #ORIGIN}, at which one run needs attention. */
    static final class Alarm {
        private final Run run;
        private RunOptions options = RunOptions.defaults();
        private boolean listed;
        private long runId;
        private long deadlineAt;
        private long stallAt;
        private long complainAt;

        Alarm(Run run) {
            this.run = run;
        }

        void set(long id, RunOptions runOptions) {
            if (runOptions.deadlineNanos() == NEVER && runOptions.stallNanos() == NEVER) {
                return;
            }
            synchronized (ALARMS) {
                long now = now();
                lastNeeded = now;
                runId = id;
                options = runOptions;
                deadlineAt = later(now, runOptions.deadlineNanos());
                stallAt = later(now, runOptions.stallNanos());
                complainAt = later(deadlineAt, GRACE_NANOS);
                if (!running) {
                    Thread.ofPlatform()
                            .name("lungo-watchdog")
                            .daemon()
                            .inheritInheritableThreadLocals(false)
                            .start(Watchdog::watch);
                    running = true;
                } else if (dueAt() < nextLook) {
                    ALARMS.notifyAll();
                }
                listed = true;
                ALARMS.add(this);
            }
        }

        void clear() {
            if (listed) {
                synchronized (ALARMS) {
                    listed = false;
                    ALARMS.remove(this);
                }
            }
        }

        private long dueAt() {
            return Math.min(stallAt, Math.min(deadlineAt, complainAt));
        }

        /** The earliest thing that is due, to be done outside the lock. */
        private Runnable takeAction() {
            long id = runId;
            long due = dueAt();
            Consumer<StallReport> onStall = options.onStall();
            if (due == stallAt && onStall != null) {
                stallAt = NEVER;
                return () -> report(id, onStall);
            }
            if (due == deadlineAt) {
                deadlineAt = NEVER;
                Duration deadline = Duration.ofNanos(options.deadlineNanos());
                return () -> run.abortIfLive(id, report -> RunException.deadlineExceeded(deadline, report));
            }
            complainAt = NEVER;
            return () -> report(id, Alarm::complain);
        }

        private void report(long id, Consumer<StallReport> receiver) {
            StallReport report = run.reportIfLive(id);
            if (report != null) {
                receiver.accept(report);
            }
        }

        private static void complain(StallReport report) {
            Log.LOGGER.log(
                    System.Logger.Level.WARNING,
                    "A run is past its deadline, and its thunks have not ended.\n" + report);
        }
    }

    private static void watch() {
        for (Runnable action = awaitAction(); action != null; action = awaitAction()) {
            try {
                action.run();
            } catch (Throwable thrown) {
                Log.warn("A stall callback threw.", thrown);
            }
        }
    }

    private static @Nullable Runnable awaitAction() {
        synchronized (ALARMS) {
            while (true) {
                long now = now();
                nextLook = now + LINGER_NANOS;
                for (int i = 0; i < ALARMS.size(); i++) {
                    Alarm alarm = ALARMS.get(i);
                    if (alarm.dueAt() <= now) {
                        return alarm.takeAction();
                    }
                    nextLook = Math.min(nextLook, alarm.dueAt());
                    lastNeeded = now;
                }
                if (now - lastNeeded >= LINGER_NANOS) {
                    running = false;
                    return null;
                }
                try {
                    TimeUnit.NANOSECONDS.timedWait(ALARMS, nextLook - now);
                } catch (InterruptedException e) {
                    // Runs rely on this thread, so it ends only when none needs it.
                }
            }
        }
    }

    private static long now() {
        return System.nanoTime() - ORIGIN;
    }

    private static long later(long time, long delay) {
        return delay > NEVER - time ? NEVER : time + delay;
    }
}
