package dev.lungo.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.HeldPlan;
import dev.lungo.runtime.plans.PlanCache;
import dev.lungo.runtime.plans.PlanContext;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.Plans;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A lookup against whatever else can change its key. An outcome that is not listed fails. */
public final class PlanCacheRaces {
    private static final Sum SMALL = new Sum(PlanKey.of("sum", 1));
    private static final Sum LARGE = new Sum(PlanKey.of("sum", 2));

    private record Sum(PlanKey key) implements Problem<Object> {
        @Override
        public List<Candidate<Object>> candidates() {
            return List.of(
                    new Candidate<>("plain", 0, true, Object::new), new Candidate<>("fast", 0, true, Object::new));
        }

        @Override
        public Trial<Object> openTrial() {
            throw new IllegalStateException("The heuristic mode does not search.");
        }
    }

    private PlanCacheRaces() {}

    /** Room for one key. */
    private static PlanCache<Object> newCache() {
        return Plans.inMemory(PlanOptions.defaults().withCapacity(1)).newCache("sum");
    }

    private static String state(Object lookedUp) {
        HeldPlan<?> held = (HeldPlan<?>) lookedUp;
        return held.superseded() ? "superseded" : held.tag();
    }

    @JCStressTest
    @Outcome(id = "true, 2", expect = ACCEPTABLE, desc = "Both got one instance, and both were counted.")
    @State
    public static class TwoThreadsMissAtOnce {
        private final PlanCache<Object> cache = newCache();
        private final PlanContext<Object> context = cache.newContext();

        @Actor
        public void first(LL_Result result) {
            result.r1 = context.getOrTune(SMALL).plan();
        }

        @Actor
        public void second(LL_Result result) {
            result.r2 = context.getOrTune(SMALL).plan();
        }

        @Arbiter
        public void judge(LL_Result result) {
            result.r1 = result.r1.equals(result.r2);
            result.r2 = cache.statistics().hits() + cache.statistics().misses();
        }
    }

    @JCStressTest
    @Outcome(
            id = {"fast, fast", "superseded, fast"},
            expect = ACCEPTABLE,
            desc = "The adopted choice stands.")
    @State
    public static class AChoiceIsAdoptedDuringAMiss {
        private final PlanCache<Object> cache = newCache();
        private final PlanContext<Object> context = cache.newContext();

        @Actor
        public void lookUp(LL_Result result) {
            result.r1 = context.getOrTune(SMALL);
        }

        @Actor
        public void adopt() {
            cache.adopt(SMALL, "fast");
        }

        @Arbiter
        public void judge(LL_Result result) {
            result.r1 = state(result.r1);
            result.r2 = context.getOrTune(SMALL).tag();
        }
    }

    @JCStressTest
    @Outcome(id = "plain, 1", expect = ACCEPTABLE, desc = "Chosen after the clean.")
    @Outcome(id = "superseded, 0", expect = ACCEPTABLE, desc = "Cleaned away, and its holder knows.")
    @State
    public static class TheCacheIsCleanedDuringAMiss {
        private final PlanCache<Object> cache = newCache();

        @Actor
        public void lookUp(LL_Result result) {
            result.r1 = cache.newContext().getOrTune(SMALL);
        }

        @Actor
        public void clean() {
            cache.clean();
        }

        @Arbiter
        public void judge(LL_Result result) {
            result.r1 = state(result.r1);
            result.r2 = cache.statistics().size();
        }
    }

    @JCStressTest
    @Outcome(
            id = {"plain, superseded", "superseded, plain"},
            expect = ACCEPTABLE,
            desc = "One evicted the other.")
    @State
    public static class TwoKeysWantTheLastPlace {
        private final PlanContext<Object> context = newCache().newContext();

        @Actor
        public void small(LL_Result result) {
            result.r1 = context.getOrTune(SMALL);
        }

        @Actor
        public void large(LL_Result result) {
            result.r2 = context.getOrTune(LARGE);
        }

        @Arbiter
        public void judge(LL_Result result) {
            result.r1 = state(result.r1);
            result.r2 = state(result.r2);
        }
    }
}
