package dev.lungo.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Softmax;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.testing.ScriptedProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final int VOCABULARY = 101;

    private ScriptedProgram program;
    private PagePool pages;
    private Scheduler scheduler;

    /** Depends on every token and on their order. */
    private static int next(List<Integer> history) {
        return Math.floorMod(history.hashCode(), VOCABULARY);
    }

    private final class Writer implements Request.Client {
        final List<Integer> expected = new ArrayList<>();
        final List<Integer> actual = new ArrayList<>();
        final Request request;
        boolean ended;
        Throwable failure;

        Writer(int promptLength, int replyLength) {
            new SplittableRandom(promptLength).ints(promptLength, 0, VOCABULARY).forEach(actual::add);
            expected.addAll(actual);
            while (expected.size() < promptLength + replyLength) {
                expected.add(next(expected));
            }
            request = new Request(actual.stream().mapToInt(Integer::intValue).toArray(), promptLength - 1, this);
            scheduler.submit(request);
        }

        @Override
        public void accept(Request request, int position, LogitsRow logits) {
            assertThat(position).isEqualTo(actual.size() - 1);
            actual.add(Softmax.best(logits.readAll(), VOCABULARY));
            if (actual.size() == expected.size()) {
                request.finish();
            } else {
                request.append(actual.getLast());
            }
        }

        @Override
        public void ended(Throwable failure) {
            assertThat(ended).isFalse();
            ended = true;
            this.failure = failure;
        }
    }

    private void open(StepLimits limits, Function<List<Integer>, Integer> script) {
        program = new ScriptedProgram(limits, VOCABULARY, script);
        pages = new PagePool(limits.pages(), true, program::poison);
        scheduler = new Scheduler(program, pages, VOCABULARY);
    }

    private void drain() {
        for (int steps = 0; scheduler.step(); steps++) {
            assertThat(steps).isLessThan(100_000);
        }
    }

    @Test
    void aLongPromptIsReadInChunksBesideAStreamThatKeepsGoing() {
        open(new StepLimits(16, 4, 128, 8), SchedulerTest::next);
        new Writer(2, 5);
        scheduler.step();
        new Writer(40, 1);
        drain();
        assertThat(program.steps)
                .containsExactly(List.of(2), List.of(15, 1), List.of(15, 1), List.of(10, 1), List.of(1));
    }

    @Test
    void everyRequestGetsItsOwnAnswerWhateverTheLimits() {
        for (int seed = 0; seed < 200; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int pageCount = random.nextInt(4, 9);
            open(new StepLimits(1 << random.nextInt(7), random.nextInt(1, 7), 128, pageCount), SchedulerTest::next);
            List<Writer> writers = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                writers.add(new Writer(random.nextInt(1, 65), random.nextInt(1, 65)));
                IntStream.range(0, random.nextInt(10)).forEach(_ -> scheduler.step());
            }
            drain();
            for (Writer writer : writers) {
                assertThat(writer.actual).as("seed %d", seed).isEqualTo(writer.expected);
                assertThat(writer.ended).isTrue();
            }
            assertThat(pages.free()).isEqualTo(pageCount);
        }
    }

    @Test
    void whenPagesRunOutTheYoungestRequestIsComputedAgain() {
        open(new StepLimits(64, 4, 64, 2), SchedulerTest::next);
        Writer older = new Writer(30, 10);
        Writer younger = new Writer(20, 10);
        drain();
        assertThat(program.steps).contains(List.of(23));
        assertThat(older.actual).isEqualTo(older.expected);
        assertThat(younger.actual).isEqualTo(younger.expected);
    }

    @Test
    void cancelledRequestReturnsItsPages() {
        open(new StepLimits(16, 1, 128, 4), SchedulerTest::next);
        Writer midPrefill = new Writer(100, 5);
        Writer queued = new Writer(10, 5);
        scheduler.step();
        assertThat(pages.free()).isZero();
        midPrefill.request.cancel();
        queued.request.cancel();
        assertThat(scheduler.step()).isFalse();
        assertThat(pages.free()).isEqualTo(4);
        assertThat(List.of(midPrefill, queued)).allMatch(writer -> writer.ended && writer.failure == null);
    }

    @Test
    void oneFailingRequestLeavesTheOthersAlone() {
        open(
                new StepLimits(64, 4, 128, 8),
                history -> history.size() == 3 ? Integer.parseInt("broken") : next(history));
        Writer failing = new Writer(3, 5);
        Writer healthy = new Writer(10, 5);
        drain();
        assertThat(failing.failure).hasMessageContaining("broken");
        assertThat(healthy.actual).isEqualTo(healthy.expected);
        assertThat(pages.free()).isEqualTo(8);
    }
}
