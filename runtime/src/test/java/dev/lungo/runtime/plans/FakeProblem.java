package dev.lungo.runtime.plans;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongUnaryOperator;

/** A problem whose plans cost what the test says. */
final class FakeProblem implements Problem<FakeProblem.Kernel> {
    static final long MS = 1_000_000;

    static final class Kernel {
        final String tag;

        Kernel(String tag) {
            this.tag = tag;
        }
    }

    final List<String> runs = Collections.synchronizedList(new ArrayList<>());
    final Set<String> wrong = ConcurrentHashMap.newKeySet();
    final Set<String> unbuildable = ConcurrentHashMap.newKeySet();
    final AtomicInteger listings = new AtomicInteger();
    final AtomicInteger trialsOpened = new AtomicInteger();
    final AtomicInteger trialsClosed = new AtomicInteger();
    volatile Runnable whenTrialOpens = () -> {};

    private final PlanKey key;
    private final FakeClock clock;
    private final List<Candidate<Kernel>> candidates = new ArrayList<>();
    private final Map<String, LongUnaryOperator> costs = new ConcurrentHashMap<>();

    FakeProblem(FakeClock clock, PlanKey key) {
        this.clock = clock;
        this.key = key;
    }

    FakeProblem with(String tag, long nanos) {
        return with(tag, nanos, 0, true);
    }

    FakeProblem with(String tag, long nanos, long workspaceBytes, boolean deterministic) {
        candidates.add(new Candidate<>(tag, workspaceBytes, deterministic, () -> {
            if (unbuildable.contains(tag)) {
                throw new IllegalStateException("cannot build " + tag);
            }
            return new Kernel(tag);
        }));
        return cost(tag, _ -> nanos);
    }

    /** The cost as a function of how often the candidate has run in this trial. */
    FakeProblem cost(String tag, LongUnaryOperator nanos) {
        costs.put(tag, nanos);
        return this;
    }

    @Override
    public PlanKey key() {
        return key;
    }

    @Override
    public List<Candidate<Kernel>> candidates() {
        listings.incrementAndGet();
        return candidates;
    }

    @Override
    public Trial<Kernel> openTrial() {
        trialsOpened.incrementAndGet();
        whenTrialOpens.run();
        Map<String, Long> counts = new LinkedHashMap<>();
        return new Trial<>() {
            @Override
            public void run(Kernel plan) {
                runs.add(plan.tag);
                clock.now.addAndGet(costs.get(plan.tag).applyAsLong(counts.merge(plan.tag, 1L, Long::sum) - 1));
            }

            @Override
            public boolean check(Kernel plan) {
                return !wrong.contains(plan.tag);
            }

            @Override
            public void close() {
                trialsClosed.incrementAndGet();
            }
        };
    }
}
