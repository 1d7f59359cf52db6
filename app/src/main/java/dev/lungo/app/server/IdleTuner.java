package dev.lungo.app.server;

import dev.lungo.LungoException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Searches for the plans that requests went without, once the whole server has been quiet for a while. */
final class IdleTuner implements AutoCloseable {
    private static final Duration QUIET = Duration.ofSeconds(5);
    private static final Duration BUDGET = Duration.ofHours(1);

    private final Models models;
    private final Thread thread;

    // Guarded by this.
    private int busy;
    private long lastBusyNanos;
    private boolean hasWork;
    private boolean searching;
    private boolean closed;

    IdleTuner(Models models, boolean enabled) {
        this.models = models;
        closed = !enabled;
        thread = Thread.ofPlatform().name("lungo-tuner").daemon().unstarted(this::loop);
        thread.start();
    }

    /** Ends any search, on whichever model: they share the cores, and others' work would spoil its timings. */
    synchronized void beginWork() {
        busy++;
        if (searching) {
            thread.interrupt();
        }
    }

    synchronized void endWork() {
        busy--;
        lastBusyNanos = System.nanoTime();
        hasWork = true;
        notifyAll();
    }

    private void loop() {
        while (awaitQuiet()) {
            for (Hosted hosted : models.all()) {
                try {
                    hosted.model().tuneMissedPlans(BUDGET, hosted.metrics()::tunedPlan);
                } catch (LungoException | IllegalStateException e) {
                    if (Thread.currentThread().isInterrupted()) {
                        break;
                    }
                    System.getLogger("dev.lungo")
                            .log(System.Logger.Level.WARNING, "Tuning " + hosted.name() + " failed. " + e.getMessage());
                }
            }
        }
    }

    private synchronized boolean awaitQuiet() {
        searching = false;
        Thread.interrupted();
        try {
            while (!closed) {
                long nanosLeft = QUIET.toNanos() - (System.nanoTime() - lastBusyNanos);
                if (busy > 0 || !hasWork) {
                    wait();
                } else if (nanosLeft > 0) {
                    TimeUnit.NANOSECONDS.timedWait(this, nanosLeft);
                } else {
                    hasWork = false;
                    searching = true;
                    return true;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    @Override
    public synchronized void close() {
        closed = true;
        thread.interrupt();
    }
}
