package dev.lungo.runtime.executor;

import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.Recording;
import dev.lungo.runtime.recording.ThreadLog;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Where a pool's threads post their loops, and how they wait: helping with loops, then spinning, then parked.
 *
 * <p>Each worker has a lane of its own. Lane 0 of a loop goes to one thread from outside the pool at a time.
 */
final class LoopBoard {
    /** Long enough to bridge the sampling between two decode steps; waking a parked thread takes far longer. */
    private static final long SPIN_NANOS = 400_000;

    private static final long CROWDED_SPIN_NANOS = 30_000;
    /** After this long the awaited thread has probably lost its CPU, perhaps to the spinner. */
    private static final long YIELD_AFTER_NANOS = 15_000;

    private static final int SPINS_PER_CLOCK_READ = 32;
    /** A wake is a system call. Each woken thread wakes as many again, so the poster pays for few. */
    private static final int WAKE_FAN_OUT = 2;
    /** Threads beyond the CPUs add no speed unless chunks block, so they are woken only this often. */
    private static final long SURPLUS_WAKE_NANOS = 2_000_000;

    private final int lanes;
    private final int cpus;
    private final long spinNanos;
    private final LoopSlot[] slots;
    /** For each worker, the slots whose chunks are on its stack. Its lane is taken there. */
    private final boolean[][] inside;

    private final AtomicInteger slotsEverUsed = new AtomicInteger(1);
    private final AtomicInteger workersInTasks = new AtomicInteger();
    private final Sleepers sleepers;
    private volatile long lastSurplusWake = System.nanoTime() - SURPLUS_WAKE_NANOS;

    LoopBoard(int lanes, int cpus) {
        this.lanes = lanes;
        this.cpus = cpus;
        spinNanos = lanes > cpus ? CROWDED_SPIN_NANOS : SPIN_NANOS;
        sleepers = new Sleepers(lanes);
        slots = new LoopSlot[Math.min(2 * lanes + 8, 128)];
        for (int i = 0; i < slots.length; i++) {
            slots[i] = new LoopSlot.Padded();
        }
        inside = new boolean[lanes][slots.length + 128]; // The tail keeps workers off each other's cache lines.
    }

    Sleepers sleepers() {
        return sleepers;
    }

    void countWorkerInTask(int change) {
        workersInTasks.addAndGet(change);
    }

    void run(int chunks, WorkerPool.Loop body, int lane) {
        int index = own(lane);
        if (index < 0) {
            // So many loops are in flight that no thread is left to help with one more.
            WorkerPool.runInline(chunks, body);
            return;
        }
        LoopSlot slot = slots[index];
        if (lane != 0) {
            inside[lane][index] = true;
        }
        ThreadLog log = Recorder.GLOBAL.poolLog();
        int launch = log == null ? Recording.NONE : slot.recordLaunch(log);
        slot.publish(chunks, body);
        if (sleepers.count() > 0) {
            wakeHelpers(index, chunks);
        }
        if (log != null) {
            log.beginOwnKernel(launch);
        }
        slot.runAsOwner(chunks, body, lane);
        if (log != null) {
            log.waitForHelpers(launch);
        }
        await(slot, lane);
        if (lane != 0) {
            inside[lane][index] = false;
        }
        Throwable failure = slot.disown(lane);
        if (log != null) {
            log.endWait(launch);
        }
        if (failure != null) {
            throw Completion.unchecked(failure);
        }
    }

    /** Returns when the wait is over. An interrupt does not end it and stays set. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only saves time; nothing relies on it.
    void await(Wait wait, int lane) {
        boolean interrupted = false;
        int spins = 0;
        long idleSince = 0;
        while (!wait.isOver()) {
            if (wait.runTask() || help(wait, lane)) {
                spins = 0;
                continue;
            }
            Thread.onSpinWait();
            if (++spins % SPINS_PER_CLOCK_READ != 0) {
                continue;
            }
            long now = System.nanoTime();
            if (spins == SPINS_PER_CLOCK_READ) {
                idleSince = now;
            } else if (now - idleSince > spinNanos) {
                interrupted |= sleep(wait, lane);
                spins = 0;
            } else if (now - idleSince > YIELD_AFTER_NANOS) {
                Thread.yield();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private int own(int lane) {
        for (int index = 0; index < slots.length; index++) {
            if (slots[index].tryOwn(lane)) {
                if (index >= slotsEverUsed.get()) {
                    slotsEverUsed.accumulateAndGet(index + 1, Math::max);
                }
                return index;
            }
        }
        return -1;
    }

    private boolean help(Wait wait, int lane) {
        int index = openSlot(lane);
        if (index < 0) {
            return false;
        }
        if (lane == 0) {
            return slots[index].helpAsGuest(wait);
        }
        inside[lane][index] = true;
        boolean helped = slots[index].help(lane, wait);
        inside[lane][index] = false;
        return helped;
    }

    private int openSlot(int lane) {
        for (int index = 0, used = slotsEverUsed.get(); index < used; index++) {
            LoopSlot slot = slots[index];
            if (slot.hasChunks() && (lane == 0 ? slot.admitsGuest() : !inside[lane][index])) {
                return index;
            }
        }
        return -1;
    }

    private boolean sleep(Wait wait, int lane) {
        sleepers.sit(lane);
        boolean interrupted = openSlot(lane) < 0 && wait.sleep();
        sleepers.leave(lane);
        int index = openSlot(lane);
        if (index >= 0 && sleepers.count() > 0) {
            wakeHelpers(index, slots[index].chunks());
        }
        return interrupted;
    }

    private void wakeHelpers(int index, int chunks) {
        int awake = lanes - 1 - sleepers.count() - workersInTasks.get();
        // Beyond the first slot, the threads that are awake may be busy in the other loops.
        int useful = index == 0 ? chunks - 1 : lanes;
        int wanted = Math.min(Math.min(useful, cpus - 1) - awake, WAKE_FAN_OUT);
        if (wanted <= 0 && useful > awake) {
            long now = System.nanoTime();
            if (now - lastSurplusWake >= SURPLUS_WAKE_NANOS) {
                lastSurplusWake = now;
                wanted = 1;
            }
        }
        for (int lane = slots[index].admitsGuest() ? 0 : 1; lane < lanes && wanted > 0; lane++) {
            if (sleepers.wake(lane)) {
                wanted--;
            }
        }
    }
}
