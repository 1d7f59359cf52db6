package dev.lungo.cuda.tuning;

import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.GpuUse;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Work;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.HeldPlan;
import dev.lungo.runtime.plans.PlanCache;
import dev.lungo.runtime.plans.PlanContext;
import dev.lungo.runtime.plans.PlanException;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Plans;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.TuneOutcome;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A program's door to the plan cache. Its contexts hold the plans, so none outlives the handles that it was built on. */
public final class Planner {
    private record Family<A>(PlanCache<Plan<A>> cache, PlanContext<Plan<A>> context) {}

    private final Plans plans;
    private final Context context;
    private final Map<String, Family<?>> families = new HashMap<>();
    private final Set<Operation<?>> operations = new LinkedHashSet<>();
    private int revision;

    public Planner(Plans plans, Context context) {
        this.plans = plans;
        this.context = context;
    }

    /** The search for one key. */
    public final class Search<A> implements PlanSearch {
        private final PlanCache<Plan<A>> cache;
        private final Problem<Plan<A>> problem;

        private Search(Operation<A> operation, StepShape shape) {
            cache = family(operation).cache();
            problem = operation.problem(shape);
        }

        @Override
        public PlanKey key() {
            return problem.key();
        }

        @Override
        public TuneOutcome run(Duration budget) {
            try (GpuUse _ = context.use()) {
                revision++;
                return cache.tune(problem, budget);
            }
        }

        public List<Candidate<Plan<A>>> candidates() {
            try (GpuUse _ = context.use()) {
                return problem.candidates();
            }
        }

        /** Uses this candidate from now on, without timing or storing it. */
        public void adopt(String tag) {
            try (GpuUse _ = context.use()) {
                revision++;
                cache.adopt(problem, tag);
            }
        }
    }

    /** Work that asks the cache for its plan, and takes the next one if that fails. */
    public <A> Work work(Operation<A> operation, A operands) {
        operations.add(operation);
        PlanContext<Plan<A>> holder = family(operation).context();
        return new Work() {
            private @Nullable Plan<A> last;
            private @Nullable String lastTag;

            @Override
            public void enqueue(GpuStream stream, StepShape shape) {
                try {
                    tryInTurn(operation.problem(shape), stream, shape);
                } catch (PlanException e) {
                    // When every plan fails, the cause is the GPU or the compiler, and says what to do.
                    throw e.getCause() instanceof CudaException cause ? cause : e;
                }
            }

            private void tryInTurn(Problem<Plan<A>> problem, GpuStream stream, StepShape shape) {
                for (HeldPlan<Plan<A>> held = holder.getOrTune(problem); ; ) {
                    try {
                        last = held.plan();
                        lastTag = held.tag();
                        last.enqueue(stream, operands, shape);
                        return;
                    } catch (CudaException e) {
                        // This throws if an earlier kernel has faulted, which is not the plan's doing.
                        stream.synchronize();
                        revision++;
                        held = holder.fallBack(problem, held, e);
                    }
                }
            }

            @Override
            public void repeat(GpuStream stream, StepShape shape) {
                requireNonNull(last).enqueue(stream, operands, shape);
            }

            @Override
            public @Nullable String plan() {
                return lastTag;
            }
        };
    }

    /** Changes whenever a choice may have, which outdates what was captured. */
    public int revision() {
        return revision;
    }

    /** Those for the keys that requests have missed come first. */
    public List<PlanSearch> searches(TuningScope scope) {
        Set<PlanKey> missed = new HashSet<>(plans.misses());
        Map<PlanKey, PlanSearch> searches = new LinkedHashMap<>();
        for (Operation<?> operation : operations) {
            operation.possibleSteps().forEach(shape -> {
                PlanSearch search = new Search<>(operation, shape);
                if (scope.covers(missed.contains(search.key()), operation.isUsual(shape))) {
                    searches.putIfAbsent(search.key(), search);
                }
            });
        }
        return searches.values().stream()
                .sorted(Comparator.comparing(search -> !missed.contains(search.key())))
                .toList();
    }

    public Plans plans() {
        return plans;
    }

    @SuppressWarnings("unchecked") // The name says which type of operands.
    private <A> Family<A> family(Operation<A> operation) {
        return (Family<A>) families.computeIfAbsent(operation.family(), name -> {
            PlanCache<Plan<A>> cache = plans.newCache(name);
            return new Family<>(cache, cache.newContext());
        });
    }
}
