package dev.lungo.runtime.plans;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Owns runnable plans for one execution context, such as a loaded model or a GPU stream. Any thread may call it, and all
 * get the same instances, so threads that would run one stateful plan at once each need a context. The cache keeps no
 * reference to a context, and never closes a plan: the garbage collector frees those that nobody holds.
 */
public final class PlanContext<P> implements AutoCloseable {
    private static final int FIRST_SWEEP = 16;

    private final PlanCache<P> cache;
    private final Map<PlanKey, HeldPlan<P>> instances = new ConcurrentHashMap<>();
    private int nextSweep = FIRST_SWEEP;
    private volatile boolean closed;

    PlanContext(PlanCache<P> cache) {
        this.cache = cache;
    }

    /**
     * The plan for a problem; a miss does what the {@linkplain PlanMode mode} says. A hit on a plan that this context
     * has built takes no lock and allocates nothing. It never waits for another thread's search, but gives the
     * heuristic's plan meanwhile.
     *
     * @throws PlanException if no candidate is usable, or on a miss in frozen mode
     */
    public HeldPlan<P> getOrTune(Problem<P> problem) {
        HeldPlan<P> held = instances.get(problem.key());
        if (held != null && !held.superseded()) {
            cache.hit(held);
            return held;
        }
        return resolve(problem);
    }

    /**
     * Reports that a plan failed when it ran, and gives the next one. The failure is logged, and all contexts stop
     * using that candidate for this key.
     *
     * @throws PlanException if no candidate is left
     */
    public HeldPlan<P> fallBack(Problem<P> problem, HeldPlan<P> failed, Throwable cause) {
        cache.reportFailure(problem, failed.tag(), cause);
        instances.remove(problem.key(), failed);
        return resolve(problem);
    }

    /** Lets go of this context's instances. Plans that are held stay valid. */
    @Override
    public synchronized void close() {
        closed = true;
        instances.clear();
    }

    private HeldPlan<P> resolve(Problem<P> problem) {
        if (closed) {
            throw new IllegalStateException("This plan context is closed. Make a new one.");
        }
        return cache.resolve(this, problem);
    }

    /** Builds the candidate, unless this context already has an instance of it. */
    HeldPlan<P> hold(Choice choice, Candidate<P> candidate) {
        PlanKey key = choice.slot.key;
        HeldPlan<P> before = instances.get(key);
        P plan = before != null && before.tag().equals(choice.tag)
                ? before.plan()
                : Objects.requireNonNull(candidate.factory().get(), "its factory returned null");
        return keep(key, new HeldPlan<>(choice, plan, candidate.workspaceBytes()));
    }

    private synchronized HeldPlan<P> keep(PlanKey key, HeldPlan<P> held) {
        HeldPlan<P> rival = instances.get(key);
        if (rival != null && rival.choice == held.choice) {
            return rival;
        }
        if (instances.size() >= nextSweep) {
            // Evicted keys leave here, so a context stays within twice the capacity.
            instances.values().removeIf(HeldPlan::superseded);
            nextSweep = Math.max(FIRST_SWEEP, 2 * instances.size());
        }
        if (!closed) {
            instances.put(key, held);
        }
        return held;
    }
}
