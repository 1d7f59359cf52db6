package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SearchTest extends PlansFixture {
    @Test
    void theFirstCandidateWithinTheToleranceWins() {
        start(tuning);
        assertThat(tagFor(empty(1).with("A", 1_030_000).with("B", MS))).isEqualTo("A");
        assertThat(tagFor(empty(2).with("A", 1_031_000).with("B", 1_020_000).with("C", MS)))
                .isEqualTo("B");
        start(tuning.withTolerance(0));
        assertThat(tagFor(empty(1).with("A", MS + 1).with("B", MS))).isEqualTo("B");
    }

    @Test
    void aWrongCandidateNeitherWinsNorStaysInUse() {
        start(heuristic);
        FakeProblem problem = empty(1).with("A", 1).with("B", MS);
        problem.wrong.add("A");
        assertThat(tagFor(problem)).isEqualTo("A");
        cache.tune(problem, AMPLE);
        assertThat(tagFor(problem)).isEqualTo("B");
        assertThat(problem.runs).containsOnly("B");
        assertThat(log.warnings).singleElement().asString().contains("A does not match the reference");
    }

    @Test
    void whenEveryCandidateIsWrongNoneIsEverGiven() {
        start(heuristic);
        FakeProblem problem = problem(1);
        problem.wrong.addAll(List.of("A", "B", "C"));
        assertThatThrownBy(() -> cache.tune(problem, AMPLE)).isInstanceOf(PlanException.class);
        assertThatThrownBy(() -> tagFor(problem)).isInstanceOf(PlanException.class);
        assertThat(problem.trialsClosed).hasValue(1);
    }

    @Test
    void aCandidateThatThrowsLeavesTheSearch() {
        start(tuning);
        FakeProblem problem = problem(1).cost("B", run -> {
            if (run == 8) {
                throw new IllegalStateException("launch");
            }
            return MS;
        });
        assertThat(tagFor(problem)).isEqualTo("C");
        assertThat(log.warnings).hasSize(1);
    }

    @Test
    void aTrialThatCannotOpenDoesNotBlockLaterSearches() {
        start(heuristic);
        FakeProblem problem = problem(1);
        problem.whenTrialOpens = () -> {
            throw new IllegalStateException("no scratch");
        };
        assertThatThrownBy(() -> cache.tune(problem, AMPLE)).hasMessage("no scratch");
        assertThat(cache.tune(problem(1), Duration.ofSeconds(1))).isEqualTo(TuneOutcome.TUNED);
    }

    @Test
    void coldCodeIsWarmedUntilItStopsImproving() {
        start(tuning);
        FakeProblem problem = empty(1).with("A", 2 * MS).with("B", 0);
        problem.cost("B", run -> Math.max(MS, (long) (100 * MS * Math.pow(0.9, (double) run))));
        assertThat(tagFor(problem)).isEqualTo("B");
    }

    @Test
    void samplesAreInterleaved() {
        start(tuning);
        FakeProblem problem = problem(1);
        tagFor(problem);
        assertThat(String.join("", problem.runs)).endsWith("ABCABCABC");
    }

    @Test
    void oneOutlierDoesNotDecide() {
        start(tuning);
        // Four runs warm these up, and three are sampled.
        FakeProblem problem = empty(1).with("A", 0).with("B", 0);
        problem.cost("A", run -> run == 5 ? MS : 30 * MS).cost("B", run -> run == 5 ? 900 * MS : 20 * MS);
        assertThat(tagFor(problem)).isEqualTo("B");
        assertThat(problem.runs).hasSize(14);
    }

    @Test
    void samplesThatOverlapAPauseAreDiscarded() {
        start(tuning);
        FakeProblem problem = empty(1).with("A", 2 * MS).with("B", 0).cost("B", run -> {
            if (run % 3 == 0) {
                return MS;
            }
            clock.collections.incrementAndGet();
            return 50 * MS;
        });
        assertThat(tagFor(problem)).isEqualTo("B");
    }

    @Test
    void withoutCleanSamplesNothingSettlesAndTuneModeStopsTrying() {
        start(tuning);
        FakeProblem problem = problem(1).cost("B", _ -> {
            clock.collections.incrementAndGet();
            return MS;
        });
        assertThat(context.getOrTune(problem).origin()).isEqualTo(PlanOrigin.HEURISTIC);
        tagFor(problem);
        assertThat(problem.trialsOpened).hasValue(1);
        assertThat(plans.misses()).containsExactly(key(1));
    }

    @Test
    void aBudgetIsOverrunByAtMostOneRun() {
        start(heuristic);
        FakeProblem problem = problem(1);
        long start = clock.nanos();
        assertThat(cache.tune(problem, Duration.ofMillis(10))).isEqualTo(TuneOutcome.OUT_OF_TIME);
        assertThat(clock.nanos() - start).isBetween(10 * MS, 13 * MS);
        assertThat(plans.misses()).containsExactly(key(1));
        assertThat(cache.tune(problem, Duration.ZERO)).isEqualTo(TuneOutcome.OUT_OF_TIME);
        assertThat(problem.trialsClosed).hasValue(1);
        assertThat(cache.tune(problem, ChronoUnit.FOREVER.getDuration())).isEqualTo(TuneOutcome.TUNED);
    }

    @Test
    void afterTheTotalBudgetRequestsGetTheHeuristicPlan() {
        start(tuning.withTotalBudget(Duration.ofMillis(80)));
        long start = clock.nanos();
        assertThat(Stream.of(1, 2, 3).map(shape -> tagFor(problem(shape)))).containsExactly("B", "A", "A");
        assertThat(clock.nanos() - start).isBetween(80 * MS, 83 * MS);
        assertThat(plans.misses()).containsExactly(key(2), key(3));
        assertThat(cache.tune(problem(3), AMPLE)).isEqualTo(TuneOutcome.TUNED);
    }

    @Test
    void anInterruptEndsASearchAndStaysSet() {
        start(heuristic);
        FakeProblem problem = problem(1).cost("B", _ -> {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted");
        });
        assertThat(cache.tune(problem, AMPLE)).isEqualTo(TuneOutcome.OUT_OF_TIME);
        assertThat(Thread.interrupted()).isTrue();
        cache.tune(problem(1), AMPLE);
        assertThat(tagFor(problem(1))).isEqualTo("B");
    }

    @Test
    void theDefaultClockSeesTimeAndCollections() {
        long pauses = JvmClock.INSTANCE.pauses();
        long nanos = JvmClock.INSTANCE.nanos();
        System.gc();
        assertThat(JvmClock.INSTANCE.pauses()).isGreaterThan(pauses);
        assertThat(JvmClock.INSTANCE.nanos() - nanos).isPositive();
    }
}
