package dev.lungo.runtime.plans;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** All that the process knows about one key. Changed under its own monitor, which never covers a caller's code. */
final class Slot {
    final PlanKey key;
    final AtomicLong familyEvictions;
    volatile long lastUse;

    private final Map<String, Integer> wins = new HashMap<>();
    private final Set<String> failed = new HashSet<>();
    private final Set<String> wrong = new HashSet<>();
    private volatile @Nullable Choice choice;
    private @Nullable Throwable lastFailure;
    private boolean removed;

    Slot(PlanKey key, AtomicLong familyEvictions) {
        this.key = key;
        this.familyEvictions = familyEvictions;
    }

    @Nullable
    Choice choice() {
        return choice;
    }

    /** Returns the choice that stands: the present one, unless the offer has a stronger origin. */
    synchronized Choice offer(String tag, PlanOrigin origin) {
        Choice present = choice;
        return present != null && present.origin.compareTo(origin) >= 0 ? present : replace(tag, origin);
    }

    synchronized Choice replace(String tag, PlanOrigin origin) {
        if (removed || excludes(tag)) {
            return Choice.provisional(this, tag, origin);
        }
        Choice next = new Choice(this, tag, origin);
        setChoice(next);
        return next;
    }

    synchronized void drop(String tag) {
        Choice present = choice;
        if (present != null && present.tag.equals(tag)) {
            setChoice(null);
        }
    }

    synchronized void remove() {
        removed = true;
        setChoice(null);
    }

    synchronized int addWin(String tag) {
        return wins.merge(tag, 1, Integer::sum);
    }

    synchronized boolean excludes(String tag) {
        return failed.contains(tag) || wrong.contains(tag);
    }

    void fail(String tag, Throwable cause) {
        boolean news;
        synchronized (this) {
            news = failed.add(tag);
            lastFailure = cause;
            drop(tag);
        }
        if (news) {
            Log.warning("Plan " + tag + " failed for " + key + " and is left out: " + cause);
        }
    }

    void markWrong(String tag) {
        synchronized (this) {
            wrong.add(tag);
            drop(tag);
        }
        Log.warning("Plan " + tag + " does not match the reference for " + key + " and is left out.");
    }

    /** Gives failed candidates another chance, since memory may be free again, but never those that were wrong. */
    synchronized @Nullable Throwable forgetFailures() {
        Throwable cause = lastFailure;
        failed.clear();
        lastFailure = null;
        return cause;
    }

    private void setChoice(@Nullable Choice next) {
        Choice before = choice;
        choice = next;
        if (before != null) {
            before.superseded = true;
        }
    }
}
