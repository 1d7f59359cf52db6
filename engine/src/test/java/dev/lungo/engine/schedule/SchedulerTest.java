package dev.lungo.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Softmax;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.testing.Pools;
import dev.lungo.testing.ScriptedProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final int VOCABULARY = 101;

    private ScriptedProgram program;
    private PagePool pages;
    private Scheduler scheduler;
    private long nowNanos;
    private final List<Writer> endings = new ArrayList<>();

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
            this(prompt(promptLength, promptLength), replyLength, _ -> {});
        }

        Writer(int[] prompt, int replyLength, Consumer<Request> settings) {
            int promptLength = prompt.length;
            IntStream.of(prompt).forEach(actual::add);
            expected.addAll(actual);
            while (expected.size() < promptLength + replyLength) {
                expected.add(next(expected));
            }
            request = new Request(actual.stream().mapToInt(Integer::intValue).toArray(), promptLength - 1, this);
            settings.accept(request);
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
            endings.add(this);
            this.failure = failure;
        }
    }

    private void open(StepLimits limits, Function<List<Integer>, Integer> script) {
        program = new ScriptedProgram(limits, VOCABULARY, script);
        pages = Pools.of(limits.pages(), true, program::poison);
        scheduler = new Scheduler(program, pages, VOCABULARY, false, () -> nowNanos);
    }

    /** Prompts of one seed are beginnings of each other. */
    private static int[] prompt(long seed, int length) {
        return new SplittableRandom(seed).ints(length, 0, VOCABULARY).toArray();
    }

    private int rowsComputed() {
        return program.steps.stream()
                .flatMap(List::stream)
                .mapToInt(Integer::intValue)
                .sum();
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

    @Test
    void aStepThatFailsEndsOnlyTheRequestThatFailsAlone() {
        open(new StepLimits(64, 4, 128, 8), SchedulerTest::next);
        program.refusedToken = 100;
        Writer before = new Writer(new int[] {1, 2}, 1, _ -> {});
        Writer failing = new Writer(new int[] {1, 100}, 1, _ -> {});
        Writer after = new Writer(new int[] {3, 4}, 1, _ -> {});
        drain();
        assertThat(failing.failure).hasMessage("refused");
        assertThat(List.of(before, after))
                .allSatisfy(writer -> assertThat(writer.actual).isEqualTo(writer.expected));
        assertThat(pages.free()).isEqualTo(8);
    }

    @Test
    void aShortPromptDoesNotWaitForALongOne() {
        open(new StepLimits(16, 4, 256, 16), SchedulerTest::next);
        new Writer(200, 1);
        Writer quick = new Writer(5, 1);
        scheduler.step();
        assertThat(quick.ended).isTrue();
    }

    @Test
    void aLaterTurnComputesOnlyWhatIsNew() {
        open(new StepLimits(64, 4, 256, 16), SchedulerTest::next);
        Writer first = new Writer(prompt(1, 70), 30, Request::sharePrefix);
        drain();
        program.steps.clear();
        int[] history = IntStream.concat(first.actual.stream().mapToInt(Integer::intValue), IntStream.of(5, 6))
                .toArray();
        Writer second = new Writer(history, 1, Request::sharePrefix);
        drain();
        assertThat(second.request.cachedTokens()).isEqualTo(96);
        assertThat(rowsComputed()).isEqualTo(102 - 96);
        assertThat(second.actual).isEqualTo(second.expected);
    }

    @Test
    void equalPromptsThatArriveTogetherAreComputedOnce() {
        open(new StepLimits(64, 4, 256, 32), SchedulerTest::next);
        IntStream.range(0, 4).forEach(_ -> new Writer(prompt(1, 130), 1, Request::sharePrefix));
        drain();
        assertThat(rowsComputed()).isEqualTo(128 + 4 * 2);
        assertThat(endings)
                .hasSize(4)
                .allSatisfy(writer -> assertThat(writer.actual).isEqualTo(writer.expected));
    }

    @Test
    void sharingEvictionPreemptionAndCancellingChangeNoAnswer() {
        long cached = 0;
        long preemptions = 0;
        for (int seed = 0; seed < 200; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int pageCount = random.nextInt(6, 14);
            open(new StepLimits(4 << random.nextInt(6), random.nextInt(1, 7), 192, pageCount), SchedulerTest::next);
            List<Writer> writers = new ArrayList<>();
            List<Writer> cancelled = new ArrayList<>();
            for (int i = 0; i < 14; i++) {
                writers.add(new Writer(
                        prompt(random.nextInt(3), random.nextInt(1, 130)),
                        random.nextInt(1, 62),
                        Request::sharePrefix));
                IntStream.range(0, random.nextInt(20)).forEach(_ -> scheduler.step());
                if (random.nextInt(4) == 0) {
                    cancelled.add(writers.get(random.nextInt(writers.size())));
                    cancelled.getLast().request.cancel();
                }
            }
            drain();
            for (Writer writer : writers) {
                int length = cancelled.contains(writer) ? writer.actual.size() : writer.expected.size();
                assertThat(writer.actual).as("seed %d", seed).isEqualTo(writer.expected.subList(0, length));
                assertThat(writer.ended).isTrue();
                assertThat(writer.failure).isNull();
            }
            assertThat(pages.free()).isEqualTo(pageCount);
            cached += scheduler.counters().cachedPromptTokens.get();
            preemptions += scheduler.counters().preemptions.get();
        }
        assertThat(List.of(cached, preemptions)).allMatch(count -> count > 50);
    }

    @Test
    void waitingCallersTakeTurns() {
        open(new StepLimits(16, 1, 128, 4), SchedulerTest::next);
        List<Writer> writers = Stream.of("greedy", "greedy", "greedy", "modest")
                .map(caller -> new Writer(prompt(0, 3), 2, request -> request.queueAs(caller)))
                .toList();
        drain();
        assertThat(endings).extracting(writers::indexOf).containsExactly(0, 3, 1, 2);
    }

    @Test
    void aDeadlineEndsARunningAndAWaitingRequest() {
        open(new StepLimits(16, 1, 128, 4), SchedulerTest::next);
        Writer running = new Writer(prompt(0, 3), 50, request -> request.expireAfter(0, 20));
        Writer waiting = new Writer(prompt(0, 3), 50, request -> request.expireAfter(0, 10));
        nowNanos = 10;
        scheduler.step();
        assertThat(endings).containsExactly(waiting);
        nowNanos = 20;
        assertThat(scheduler.step()).isFalse();
        assertThat(running.request.hasExpired()).isTrue();
        assertThat(pages.free()).isEqualTo(4);
    }

    @Test
    void waitingRequestsEndOnceEachWhereverTheyStand() {
        open(new StepLimits(16, 1, 128, 4), SchedulerTest::next);
        // The clock wraps around between the deadlines.
        long start = Long.MAX_VALUE - 15;
        nowNanos = start;
        List<Writer> writers = LongStream.of(1000, 20, Long.MAX_VALUE - 1, 10, 10, 10)
                .mapToObj(nanos -> new Writer(prompt(0, 3), 50, request -> request.expireAfter(start, nanos)))
                .toList();
        Writer cancelledEarly = new Writer(prompt(0, 3), 50, Request::cancel);
        scheduler.step();
        assertThat(endings).containsExactly(cancelledEarly);

        endings.clear();
        writers.get(4).request.cancel();
        writers.get(4).request.cancel();
        nowNanos = start + 10;
        scheduler.step();
        assertThat(endings).extracting(writers::indexOf).containsExactly(4, 3, 5);

        nowNanos = start + 20;
        drain();
        assertThat(endings).extracting(writers::indexOf).containsExactly(4, 3, 5, 1, 0, 2);
    }

    @Test
    void aRequestStillEndsIfItsPagesCannotBePoisoned() {
        program = new ScriptedProgram(new StepLimits(16, 4, 128, 8), VOCABULARY, SchedulerTest::next);
        pages = Pools.of(8, false, _ -> {
            if (!program.steps.isEmpty()) {
                throw new IllegalStateException("The device is lost.");
            }
        });
        scheduler = new Scheduler(program, pages, VOCABULARY, false, System::nanoTime);
        Writer writer = new Writer(2, 1);
        drain();

        assertThat(writer.failure).hasMessage("The device is lost.");
    }
}
