package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class PlanCacheTest extends PlansFixture {
    @Test
    void theThirdWinCachesAPlanAndASecondThreadThenHits() throws Exception {
        start(tuning.withSaturation(3).withDebugLog(true));
        FakeProblem problem = empty(1).with("A", 0).with("B", 0);
        List<String> winners = List.of("A", "B", "A", "B", "A");
        int[] wins = {1, 1, 2, 2, 3};
        for (int call = 1; call <= 5; call++) {
            String winner = winners.get(call - 1);
            problem.cost("A", _ -> 2 * MS).cost("B", _ -> 2 * MS).cost(winner, _ -> MS);
            log.debug.clear();
            HeldPlan<FakeProblem.Kernel> held = context.getOrTune(problem);
            assertThat(held.plan().tag).isEqualTo(winner);
            assertThat(held.superseded()).isEqualTo(call < 5);
            assertThat(log.debug.getFirst()).contains(winner + " has " + wins[call - 1] + " of 3 wins");
            assertThat(cache.statistics()).isEqualTo(new Counts(call < 5 ? 0 : 1, 0, call, call, 0));
        }

        problem.cost("B", _ -> 1);
        assertThat(tagFor(problem)).isEqualTo("A");
        assertThat(cache.statistics()).isEqualTo(new Counts(1, 1, 5, 5, 0));
        assertThat(cache.statistics().hitRate()).isEqualTo(1.0 / 6);

        try (ExecutorService second = Executors.newSingleThreadExecutor()) {
            assertThat(second.submit(() -> cache.newContext().getOrTune(problem).tag())
                            .get())
                    .isEqualTo("A");
        }
        assertThat(cache.statistics()).isEqualTo(new Counts(1, 2, 5, 5, 0));
        assertThat(problem.trialsOpened).hasValue(5);
        assertThat(problem.trialsClosed).hasValue(5);
    }

    @Test
    void heuristicModeTakesTheFirstCandidateAndRecordsTheMiss() {
        start(heuristic.withSaturation(3));
        assertThat(cache.statistics().hitRate()).isZero();
        FakeProblem problem = problem(1);
        HeldPlan<FakeProblem.Kernel> held = context.getOrTune(problem);

        assertThat(held.tag()).isEqualTo("A");
        assertThat(held.origin()).isEqualTo(PlanOrigin.HEURISTIC);
        assertThat(context.getOrTune(problem)).isSameAs(held);
        assertThat(problem.listings).hasValue(1);
        assertThat(problem.trialsOpened).hasValue(0);
        assertThat(plans.misses()).containsExactly(key(1));
        assertThat(cache.statistics()).isEqualTo(new Counts(1, 1, 1, 0, 0));
        assertThat(log.debug).isEmpty();
    }

    @Test
    void frozenModeNamesTheKeyUntilItIsTuned() {
        start(frozen);
        assertThatThrownBy(() -> tagFor(problem(42)))
                .isInstanceOf(PlanException.class)
                .hasMessageContaining("mul:42");
        cache.tune(problem(42), AMPLE);
        assertThat(tagFor(problem(42))).isEqualTo("B");
    }

    @Test
    void measuredReplacesHeuristicAndAdoptedReplacesBoth() {
        start(heuristic.withSaturation(2));
        FakeProblem problem = problem(1);
        HeldPlan<FakeProblem.Kernel> guessed = context.getOrTune(problem);
        assertThat(guessed.superseded()).isFalse();

        assertThat(cache.tune(problem, AMPLE)).isEqualTo(TuneOutcome.TUNED);
        assertThat(guessed.superseded()).isTrue();
        assertThat(guessed.plan().tag).isEqualTo("A");
        assertThat(plans.misses()).isEmpty();
        HeldPlan<FakeProblem.Kernel> measured = context.getOrTune(problem);
        assertThat(measured.tag()).isEqualTo("B");
        assertThat(measured.workspaceBytes()).isEqualTo(64);
        assertThat(measured.origin()).isEqualTo(PlanOrigin.MEASURED);
        assertThat(cache.tune(problem, AMPLE)).isEqualTo(TuneOutcome.ALREADY_SETTLED);

        cache.adopt(problem, "C");
        assertThat(measured.superseded()).isTrue();
        assertThat(cache.tune(problem, AMPLE)).isEqualTo(TuneOutcome.ALREADY_SETTLED);
        assertThat(tagFor(problem)).isEqualTo("C");
        assertThat(cache.chosenTag(key(1))).contains("C");
        assertThat(problem.trialsOpened).hasValue(2);
        assertThatThrownBy(() -> cache.adopt(problem, "D")).isInstanceOf(PlanException.class);
    }

    @Test
    void anAdoptedTagOutlivesEviction() {
        start(heuristic.withCapacity(1));
        cache.adopt(problem(1), "C");
        tagFor(problem(2));
        assertThat(tagFor(problem(1))).isEqualTo("C");
    }

    @Test
    void contextsShareTheChoiceButNotTheInstance() {
        start(tuning);
        HeldPlan<FakeProblem.Kernel> first = context.getOrTune(problem(1));
        HeldPlan<FakeProblem.Kernel> second = cache.newContext().getOrTune(problem(1));
        assertThat(second.tag()).isEqualTo(first.tag());
        assertThat(second.plan()).isNotSameAs(first.plan());
    }

    @Test
    void closingAContextFreesItsInstances() {
        start(heuristic);
        WeakReference<Object> instance =
                new WeakReference<>(context.getOrTune(problem(1)).plan());
        context.close();
        System.gc();
        assertThat(instance.get()).isNull();
        assertThatThrownBy(() -> tagFor(problem(1))).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void theLeastRecentlyUsedKeyOfAnyFamilyIsEvicted() {
        start(heuristic.withCapacity(3));
        PlanCache<FakeProblem.Kernel> other = plans.newCache("add");
        HeldPlan<FakeProblem.Kernel> oldest = context.getOrTune(problem(1));
        HeldPlan<FakeProblem.Kernel> unused =
                other.newContext().getOrTune(new FakeProblem(clock, PlanKey.of("add", 1)).with("A", MS));
        tagFor(problem(2));
        tagFor(problem(1));
        tagFor(problem(3));

        assertThat(unused.superseded()).isTrue();
        assertThat(oldest.superseded()).isFalse();
        assertThat(other.statistics()).isEqualTo(new Counts(0, 0, 1, 0, 1));
        assertThat(plans.statistics()).isEqualTo(new Counts(3, 1, 4, 0, 1));
    }

    @Test
    void endlessShapesLeaveNothingGrowing() {
        start(heuristic.withCapacity(8));
        WeakReference<Object> early =
                new WeakReference<>(context.getOrTune(problem(0)).plan());
        for (int shape = 1; shape < 5000; shape++) {
            tagFor(problem(shape));
        }
        System.gc();
        assertThat(early.get()).isNull();
        assertThat(plans.statistics()).isEqualTo(new Counts(8, 0, 5000, 0, 4992));
        assertThat(plans.misses()).hasSize(4096).endsWith(key(4999));
    }

    @Test
    void cleanForgetsPlansWinsAndStatistics() {
        start(tuning.withSaturation(2));
        tagFor(problem(1));
        HeldPlan<FakeProblem.Kernel> held = context.getOrTune(problem(1));
        tagFor(problem(2));
        cache.clean();

        assertThat(cache.statistics()).isEqualTo(new Counts(0, 0, 0, 0, 0));
        assertThat(held.superseded()).isTrue();
        tagFor(problem(2));
        assertThat(cache.chosenTag(key(2))).isEmpty();
    }

    @Test
    void changingTheModeCleans() {
        start(heuristic);
        tagFor(problem(1));
        plans.setMode(PlanMode.HEURISTIC);
        assertThat(plans.statistics().size()).isOne();
        plans.setMode(PlanMode.TUNE);
        assertThat(plans.statistics().size()).isZero();
        assertThat(tagFor(problem(1))).isEqualTo("B");
    }

    @Test
    void deterministicModeTunesAmongDeterministicCandidates() {
        FakeProblem problem =
                empty(1).with("loose", MS, 0, false).with("A", 3 * MS).with("B", 2 * MS);
        start(tuning);
        assertThat(tagFor(problem)).isEqualTo("B");
        assertThat(problem.runs).doesNotContain("loose");
        start(tuning.withDeterministic(false));
        assertThat(tagFor(problem)).isEqualTo("loose");
    }

    @Test
    void theWorkspaceLimitRemovesCandidates() {
        FakeProblem problem = empty(1).with("over", MS, (512L << 20) + 1, true)
                .with("at", MS, 512L << 20, true)
                .with("small", MS, 100, true);
        start(heuristic);
        assertThat(tagFor(problem)).isEqualTo("at");
        start(heuristic.withWorkspaceLimit(-1).withFreeMemory(() -> 1L << 40));
        assertThat(tagFor(problem)).isEqualTo("over");
        start(heuristic.withWorkspaceLimit(-1).withFreeMemory(() -> 100));
        assertThat(tagFor(problem)).isEqualTo("small");
        start(heuristic.withWorkspaceLimit(-1));
        assertThat(tagFor(empty(1).with("vast", MS, 1L << 60, true).with("small", MS, 100, true)))
                .isEqualTo("small");
        start(heuristic.withWorkspaceLimit(99));
        assertThatThrownBy(() -> tagFor(problem))
                .isInstanceOf(PlanException.class)
                .hasMessageContaining("Raise the workspace limit, now 99 bytes");
    }

    @Test
    void aFailureIsLoggedAndTheNextCandidateTried() {
        start(heuristic);
        FakeProblem problem = problem(1);
        problem.unbuildable.add("A");
        HeldPlan<FakeProblem.Kernel> second = context.getOrTune(problem);
        assertThat(second.tag()).isEqualTo("B");

        HeldPlan<FakeProblem.Kernel> third = context.fallBack(problem, second, new IllegalStateException("launch"));
        assertThat(third.tag()).isEqualTo("C");
        assertThat(cache.newContext().getOrTune(problem).tag()).isEqualTo("C");
        assertThat(log.warnings).hasSize(2);

        RuntimeException last = new IllegalStateException("last");
        assertThatThrownBy(() -> context.fallBack(problem, third, last))
                .hasMessageContaining("3 failed. Raise the workspace limit")
                .hasCause(last);
        problem.unbuildable.clear();
        assertThat(tagFor(problem)).isEqualTo("A");
    }

    @Test
    void theWindowRecordsOnlyItsOwnSteps() {
        start(heuristic.withWindow(2, 4));
        for (int step = 1; step <= 5; step++) {
            for (int shape = 1; shape <= step; shape++) {
                tagFor(problem(shape));
            }
            plans.endStep();
        }
        assertThat(plans.window())
                .containsExactly(new StepRates(2, 2, 1.0 / 2, 1.0 / 3), new StepRates(3, 3, 2.0 / 3, 3.0 / 6));
    }

    @Test
    void aHitAllocatesNothing() {
        start(heuristic);
        FakeProblem problem = problem(1);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int window = 0; window < 3; window++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 100; i++) {
                context.getOrTune(problem);
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(least).isZero();
    }

    @Test
    void misuseIsRefused() {
        start(heuristic);
        List<Runnable> mistakes = List.of(
                () -> heuristic.withSaturation(0),
                () -> heuristic.withCapacity(0),
                () -> heuristic.withTolerance(Double.NaN),
                () -> heuristic.withWindow(5, 4),
                () -> heuristic.withTotalBudget(Duration.ofSeconds(-1)),
                () -> plans.newCache("mul"),
                () -> empty(1).with("two words", MS),
                () -> tagFor(problem(1).with("A", MS)),
                () -> tagFor(new FakeProblem(clock, PlanKey.of("add")).with("A", MS)));
        assertThat(mistakes)
                .allSatisfy(mistake -> assertThatIllegalArgumentException().isThrownBy(mistake::run));
    }
}
