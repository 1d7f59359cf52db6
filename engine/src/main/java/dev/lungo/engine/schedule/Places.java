package dev.lungo.engine.schedule;

import dev.lungo.LungoException;
import dev.lungo.QueueFullException;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the requests that run or wait. The queue's last eighth is kept for callers that have none, one place each, so
 * that no caller can lock the others out. Thread-safe.
 */
final class Places {
    private final int running;
    private final int waiting;
    private final Map<String, Integer> byCaller = new HashMap<>();
    private int taken;

    Places(int running, int waiting) {
        this.running = running;
        this.waiting = waiting;
    }

    synchronized int taken() {
        return taken;
    }

    /** @throws LungoException if the caller could not take this many now */
    synchronized void require(String caller, int count) {
        int common = running + waiting - waiting / 8;
        if (count > common) {
            throw new LungoException(
                    "%,d replies were asked for at once, but this model takes %,d at most.".formatted(count, common));
        } else if (taken + count > (count == 1 && !byCaller.containsKey(caller) ? running + waiting : common)) {
            throw full();
        }
    }

    /** @throws QueueFullException if nobody could take one now */
    synchronized void requireAny() {
        if (taken >= running + waiting) {
            throw full();
        }
    }

    synchronized void take(String caller, int count) {
        require(caller, count);
        byCaller.merge(caller, count, Integer::sum);
        taken += count;
    }

    synchronized void giveBack(String caller) {
        byCaller.computeIfPresent(caller, (_, held) -> held == 1 ? null : held - 1);
        taken--;
    }

    private QueueFullException full() {
        return new QueueFullException(
                "The queue is full: this model takes %,d requests at once, and %,d more may wait. Try again later, or raise max-queue."
                        .formatted(running, waiting));
    }
}
