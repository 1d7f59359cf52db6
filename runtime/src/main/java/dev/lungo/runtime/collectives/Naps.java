package dev.lungo.runtime.collectives;

import dev.lungo.runtime.collectives.wire.Transport;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** How a waiter passes the time between polls: it spins at first, and sleeps the longer the longer it has waited. */
final class Naps {
    private static final long SPIN_NANOS = 20_000;

    /** Ranks in one step are rarely further apart than this, and waking costs tens of microseconds. */
    private static final long YIELD_NANOS = 5_000_000;

    /** A wait ends at most this share of its length late. */
    private static final int LATENESS = 64;

    /** At 10 ms, an idle rank took over 2% of a core. */
    private static final long LONGEST_NANOS = 25_000_000;

    private final Set<Thread> sleepers = ConcurrentHashMap.newKeySet();
    private final boolean prompt;
    private volatile boolean busy;
    private volatile boolean woken;

    Naps(Transport transport) {
        prompt = transport.notifies(this::wakeAll);
    }

    /** Whether packets wake their receiver, rather than having to be polled for. */
    boolean arePrompt() {
        return prompt;
    }

    void noteBusy(boolean transferring) {
        busy = transferring;
    }

    void wakeAll() {
        woken = true;
        if (!sleepers.isEmpty()) {
            sleepers.forEach(LockSupport::unpark);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Another rank may need this very core.
    void take(long waitedNanos) {
        if (waitedNanos < SPIN_NANOS) {
            Thread.onSpinWait();
        } else if (waitedNanos < YIELD_NANOS) {
            Thread.yield();
        } else {
            sleepers.add(Thread.currentThread());
            if (!woken) {
                LockSupport.parkNanos(
                        this,
                        prompt ? LONGEST_NANOS : Math.min(waitedNanos / LATENESS, busy ? SPIN_NANOS : LONGEST_NANOS));
            }
            woken = false;
            sleepers.remove(Thread.currentThread());
        }
    }
}
