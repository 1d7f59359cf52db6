package dev.lungo.runtime.plans;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Writes this process's changes to the store, on a thread that the first change starts. Only changes are written, so
 * what others have pinned, edited or cleared meanwhile stays so. The monitor is never held while the disk is used.
 */
final class Saver implements Runnable {
    /** Loading a model brings a burst of changes, which should be one write. */
    private static final long DELAY_NANOS = 1_000_000_000;

    private final Path file;
    private final Machine machine;
    private final AtomicBoolean warned = new AtomicBoolean();
    private final Object writing = new Object();

    private final Section unsaved = new Section();
    private final Set<PlanKey> removedMisses = new HashSet<>();
    private @Nullable Thread thread;
    private boolean due;
    private boolean closed;

    Saver(Path file, Machine machine) {
        this.file = file;
        this.machine = machine;
    }

    /** All trouble with the store shares one warning. */
    void warnOnce(@Nullable String message) {
        if (message != null && !warned.getAndSet(true)) {
            Log.warning(message);
        }
    }

    synchronized void addPlan(StoredPlan plan) {
        unsaved.put(plan);
        schedule();
    }

    synchronized void addMiss(PlanKey key) {
        unsaved.addMiss(key);
        removedMisses.remove(key);
        schedule();
    }

    synchronized void removeMiss(PlanKey key) {
        unsaved.misses.remove(key);
        // A store that cannot be written must not make this grow for ever.
        if (removedMisses.size() < Section.MAX_MISSES) {
            removedMisses.add(key);
        }
        schedule();
    }

    /** After a failure the changes remain, for the next attempt. */
    void save() {
        synchronized (writing) {
            List<StoredPlan> plans;
            List<PlanKey> misses;
            List<PlanKey> removed;
            synchronized (this) {
                plans = new ArrayList<>(unsaved.plans.values());
                misses = new ArrayList<>(unsaved.misses);
                removed = new ArrayList<>(removedMisses);
            }
            if (plans.isEmpty() && misses.isEmpty() && removed.isEmpty()) {
                return;
            }
            StoreContents written = StoreWriter.update(file, contents -> {
                Section section = contents.claim(machine);
                plans.forEach(section::put);
                misses.forEach(section::addMiss);
                removed.forEach(section.misses::remove);
            });
            synchronized (this) {
                plans.forEach(plan -> unsaved.plans.remove(Section.PlanId.of(plan), plan));
                misses.forEach(unsaved.misses::remove);
                removed.forEach(removedMisses::remove);
            }
            warnOnce(written.damage);
        }
    }

    void close() {
        Thread running;
        synchronized (this) {
            // One more attempt, in case an earlier save failed.
            due |= !closed;
            closed = true;
            running = thread;
            notifyAll();
        }
        boolean interrupted = false;
        while (running != null && running.isAlive()) {
            try {
                running.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void run() {
        while (awaitChanges()) {
            try {
                save();
            } catch (PlanException e) {
                warnOnce(e.getMessage());
            }
        }
    }

    private void schedule() {
        if (closed) {
            return;
        }
        due = true;
        notifyAll();
        if (thread == null) {
            Thread started = new Thread(null, this, "lungo-plan-saver", 0, false);
            started.setDaemon(true);
            started.start();
            thread = started;
        }
    }

    /** False when closed with nothing due. Closing cuts the delay short. */
    private synchronized boolean awaitChanges() {
        while (!due && !closed) {
            pause(Long.MAX_VALUE);
        }
        long start = System.nanoTime();
        while (!closed && System.nanoTime() - start < DELAY_NANOS) {
            pause(DELAY_NANOS - (System.nanoTime() - start));
        }
        boolean wasDue = due;
        due = false;
        return wasDue;
    }

    private void pause(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException e) {
            // Only close ends this thread: leaving earlier would lose changes.
        }
    }
}
