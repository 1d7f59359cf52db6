package dev.lungo.runtime.plans;

import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** What the tests of this package share. */
@Timeout(120)
abstract class PlansFixture {
    static final long MS = FakeProblem.MS;
    static final Duration AMPLE = Duration.ofMinutes(1);
    static final Machine HERE = new Machine("Test CPU", 512, 2, "1.0", "7", 25, "");
    static final String HEADER = "[device=Test CPU; vector-bits=512; threads=2; lungo=1.0; kernels=7; java=25]";

    final FakeClock clock = new FakeClock();
    final CapturedLog log = new CapturedLog();
    final PlanOptions heuristic = PlanOptions.defaults().withClock(clock);
    final PlanOptions tuning = heuristic.withMode(PlanMode.TUNE);
    final PlanOptions frozen = heuristic.withMode(PlanMode.FROZEN);

    Plans plans;
    PlanCache<FakeProblem.Kernel> cache;
    PlanContext<FakeProblem.Kernel> context;

    @AfterEach
    void closeAll() {
        if (plans != null) {
            plans.close();
        }
        log.close();
    }

    void start(PlanOptions options) {
        start(Plans.inMemory(options));
    }

    void start(Plans opened) {
        plans = opened;
        cache = plans.newCache("mul");
        context = cache.newContext();
    }

    /** Ends the present run, as a process would, and begins another on the store. */
    void restart(PlanStore store, Machine machine, PlanOptions options) {
        if (plans != null) {
            plans.close();
        }
        start(Plans.open(store, machine, options));
    }

    static PlanKey key(long feature) {
        return PlanKey.of("mul", feature);
    }

    FakeProblem empty(long feature) {
        return new FakeProblem(clock, key(feature));
    }

    /** The heuristic says A, but B is fastest. */
    FakeProblem problem(long feature) {
        return empty(feature).with("A", 3 * MS).with("B", MS, 64, true).with("C", 2 * MS);
    }

    String tagFor(FakeProblem problem) {
        return context.getOrTune(problem).tag();
    }
}
