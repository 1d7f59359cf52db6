package dev.lungo.engine.draft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class StepCostsTest {
    private final StepCosts costs = new StepCosts(4);

    private void record(int times, int draftedRows, long nanos) {
        for (int i = 0; i < times; i++) {
            costs.record(1, draftedRows, nanos);
        }
    }

    @Test
    void sizesThatWereNotMeasuredLieOnLinesThroughThoseThatWere() {
        record(2, 0, 100);
        record(2, 2, 120);
        record(2, 6, 220);
        assertThat(costs.relative(1, 1)).isCloseTo(1.1, within(1e-9));
        assertThat(costs.relative(1, 2)).isCloseTo(1.2, within(1e-9));
        assertThat(costs.relative(1, 4)).isCloseTo(1.7, within(1e-9));
        assertThat(costs.relative(1, 12)).isCloseTo(3.4, within(1e-9));
    }

    @Test
    void oneSlowStepChangesNothing() {
        record(1, 0, 9000);
        record(1, 0, 100);
        record(1, 3, 9000);
        assertThat(costs.relative(1, 3)).isEqualTo(new StepCosts(4).relative(1, 3));
        record(1, 3, 150);
        record(1, 3, 9000);
        assertThat(costs.relative(1, 3)).isEqualTo(1.5);
    }

    @Test
    void aMachineThatSlowsDownAsAWholeKeepsItsCosts() {
        record(2, 0, 100);
        record(2, 3, 150);
        record(2, 0, 400);
        assertThat(costs.relative(1, 3)).isEqualTo(1.5);
        record(2, 3, 600);
        assertThat(costs.relative(1, 3)).isEqualTo(1.5);
    }

    @Test
    void plainStepsAreTimedTwiceForEachCrowdAndAgainNowAndThen() {
        record(1, 0, 100);
        assertThat(costs.hasPlainStep(1)).isFalse();
        record(1, 0, 100);
        assertThat(costs.hasPlainStep(2)).isFalse();
        record(31, 3, 150);
        assertThat(costs.hasPlainStep(1)).isTrue();
        record(1, 3, 150);
        assertThat(costs.hasPlainStep(1)).isFalse();
        record(1, 0, 100);
        assertThat(costs.hasPlainStep(1)).isTrue();
        costs.record(2, 0, 100);
        assertThat(costs.hasPlainStep(2)).isFalse();
    }

    @Test
    void aClockTooCoarseToSeeAStepGivesFiniteCosts() {
        record(2, 0, 0);
        record(2, 3, 0);
        assertThat(costs.relative(1, 3)).isEqualTo(1);
    }
}
