package dev.lungo.cpu.tuning;

import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.runtime.plans.HeldPlan;
import dev.lungo.runtime.plans.PlanCache;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.TuneOutcome;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The problems of every thunk with one type and shape, by the numbered cases of step that they meet. */
public final class ShapePlans<P> {
    private record Search<P>(PlanCache<P> cache, Problem<P> problem) implements PlanSearch {
        @Override
        public PlanKey key() {
            return problem.key();
        }

        @Override
        public TuneOutcome run(Duration budget) {
            return cache.tune(problem, budget);
        }
    }

    private final Family<P> family;
    private final IntFunction<Problem<P>> problem;
    /** Thunks on different threads may race to fill a place, and then store equal problems. */
    private final AtomicReferenceArray<@Nullable Problem<P>> problems;

    private final BitSet possible = new BitSet();
    private final BitSet usual = new BitSet();

    ShapePlans(Family<P> family, int cases, IntFunction<Problem<P>> problem) {
        this.family = family;
        this.problem = problem;
        problems = new AtomicReferenceArray<>(cases);
    }

    /** The plan for a case. After the first time, this takes no lock and allocates nothing. */
    public HeldPlan<P> choose(int number) {
        return family.context().getOrTune(problem(number));
    }

    /** The next plan for a case, after one could not be made ready to run. */
    public HeldPlan<P> fallBack(int number, HeldPlan<P> failed, RuntimeException cause) {
        return family.context().fallBack(problem(number), failed, cause);
    }

    void expect(int number, boolean isUsual) {
        possible.set(number);
        if (isUsual) {
            usual.set(number);
        }
    }

    List<PlanSearch> searches(Set<PlanKey> missed, TuningScope scope) {
        return possible.stream()
                .filter(number -> scope.covers(missed.contains(problem(number).key()), usual.get(number)))
                .<PlanSearch>mapToObj(number -> new Search<>(family.cache(), problem(number)))
                .toList();
    }

    private Problem<P> problem(int number) {
        Problem<P> known = problems.get(number);
        if (known == null) {
            known = problem.apply(number);
            problems.set(number, known);
        }
        return known;
    }
}
