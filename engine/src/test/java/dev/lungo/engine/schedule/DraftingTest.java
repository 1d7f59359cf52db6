package dev.lungo.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Softmax;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.testing.Pools;
import dev.lungo.testing.ScriptedProgram;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The scheduler with drafts, on known texts and a clock that follows a given cost by rows. */
class DraftingTest {
    private static final int VOCABULARY = 2000;
    private static final int EDIT = VOCABULARY - 1;

    private final List<Writer> writers = new ArrayList<>();
    private IntUnaryOperator cost = DraftingTest::memoryBound;
    private ScriptedProgram program;
    private PagePool pages;
    private Scheduler scheduler;
    private int timedSteps;
    private long now;

    private final class Writer implements Request.Client {
        final List<Integer> text;
        final Request request;
        int length;
        int cancelAt = -1;
        boolean ended;

        /** The text's first token is replaced by one that tells the script whose it is. */
        Writer(int[] tokens, int promptLength) {
            int[] own = tokens.clone();
            own[0] = writers.size();
            writers.add(this);
            text = IntStream.of(own).boxed().toList();
            length = promptLength;
            request = new Request(Arrays.copyOf(own, promptLength), promptLength - 1, this);
            request.speculate(own.length - 1);
            scheduler.submit(request);
        }

        @Override
        public void accept(Request request, int position, LogitsRow logits) {
            assertThat(position).isEqualTo(length - 1);
            int token = Softmax.best(logits.readAll(), VOCABULARY);
            assertThat(token).isEqualTo(text.get(length++));
            if (length == cancelAt) {
                request.cancel();
            }
            if (length == text.size()) {
                request.finish();
            } else {
                request.append(token);
            }
        }

        @Override
        public void ended(Throwable failure) {
            assertThat(failure).isNull();
            ended = true;
        }
    }

    @Test
    void aCopyIsDraftedAfterTwoPlainStepsAndUpToItsLastToken() {
        open(new StepLimits(4, 4, 128, 4));
        Writer writer = new Writer(cycle(121, 60), 100);
        assertThat(decode(25)).isEqualTo(alone(1, 1, 4, 4, 4, 4, 2));
        assertThat(writer.request.drafted()).isEqualTo(13);
        assertThat(writer.request.accepted()).isEqualTo(13);
    }

    @Test
    void aDraftIsDroppedFromItsFirstWrongToken() {
        open(new StepLimits(4, 4, 128, 4));
        int[] text = cycle(112, 60);
        text[108] = EDIT;
        Writer writer = new Writer(text, 100);
        assertThat(decode(25)).isEqualTo(alone(1, 1, 4, 4, 1, 1, 1));
        assertThat(writer.request.drafted()).isEqualTo(6);
        assertThat(writer.request.accepted()).isEqualTo(4);
    }

    @Test
    void aStepThatIsFullHasNoDrafts() {
        open(new StepLimits(1, 4, 128, 4));
        new Writer(cycle(128, 60), 100);
        assertThat(decode(0)).hasSize(127).containsOnly(List.of(1));
        open(new StepLimits(2, 4, 128, 8));
        new Writer(cycle(100, 5), 1);
        new Writer(cycle(100, 5), 1);
        assertThat(decode(0)).hasSize(99).containsOnly(List.of(1, 1));
    }

    @Test
    void aPromptLosesNoRowsToDraftsAndDoesNotStallTheirRequest() {
        open(new StepLimits(4, 4, 256, 16));
        new Writer(cycle(200, 60), 100);
        steps(28);
        assertThat(program.steps.getLast()).containsExactly(4);
        new Writer(cycle(9, 60), 8);
        assertThat(decode(28).subList(0, 6))
                .containsExactly(List.of(3, 1), List.of(3, 1), List.of(2, 1), List.of(1), List.of(1), List.of(4));
    }

    @Test
    void aDraftStopsAtItsLastPageRatherThanTakeAnothersPage() {
        open(new StepLimits(128, 4, 128, 4));
        Writer copier = new Writer(cycle(120, 20), 91);
        Writer younger = new Writer(cycle(30, 60), 10);
        steps(4);
        assertThat(program.steps).containsExactly(List.of(91, 10), List.of(1, 1), List.of(1, 1), List.of(3, 1));
        assertThat(younger.request.computed).isEqualTo(13);
        // Only its own next token preempts, and both go on afterwards.
        decode(0);
        assertThat(program.steps.get(4)).containsExactly(1);
        assertThat(copier.request.accepted()).isGreaterThan(2);
    }

    @Test
    void aRejectedDraftGivesItsPageBack() {
        open(new StepLimits(128, 4, 128, 4));
        int[] text = cycle(120, 20);
        text[95] = EDIT;
        new Writer(text, 92);
        steps(4);
        assertThat(program.steps.getLast().getFirst()).isGreaterThan(2);
        assertThat(pages.free()).isEqualTo(1);
    }

    @Test
    void aRequestCancelledWithinADraftGetsNoMoreAndReturnsItsPages() {
        open(new StepLimits(4, 4, 128, 4));
        Writer writer = new Writer(cycle(128, 60), 100);
        writer.cancelAt = 105;
        assertThat(decode(25)).isEqualTo(alone(1, 1, 4));
        assertThat(writer.length).isEqualTo(105);
    }

    @Test
    void everyRequestGetsItsOwnTextWhateverTheLimits() {
        int accepted = 0;
        int drafted = 0;
        for (int seed = 0; seed < 200; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            open(new StepLimits(1 << random.nextInt(7), random.nextInt(1, 7), 128, random.nextInt(4, 9)));
            for (int i = 0; i < 6; i++) {
                int[] text = cycle(Math.min(128, random.nextInt(65, 150)), random.nextInt(1, 20));
                random.ints(3, 0, text.length).forEach(at -> text[at] = EDIT);
                new Writer(text, random.nextInt(1, 65)).cancelAt = random.nextInt(300);
                steps(random.nextInt(10));
            }
            decode(0);
            for (Writer writer : writers) {
                accepted += writer.request.accepted();
                drafted += writer.request.drafted();
            }
        }
        assertThat(accepted).isGreaterThan(1000).isLessThan(drafted);
    }

    @Test
    void aRewriteWithSmallEditsTakesLessThanHalfTheTime() {
        int[] text = cycle(1000, 500);
        IntStream.range(0, 10).forEach(edit -> text[525 + 50 * edit] = EDIT - edit);
        assertThat(speedUp(text, 500)).isGreaterThan(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 14, 62, 200})
    void aTextWhoseMatchesMisleadIsHardlySlowed(int costPerRow) {
        cost = rows -> 62 + costPerRow * (rows - 1);
        assertThat(speedUp(new SplittableRandom(1).ints(1000, 10, 20).toArray(), 500))
                .isGreaterThan(0.97);
    }

    @Test
    void draftsStopWhileTheyCostMoreThanTheySaveAndComeBackLater() {
        cost = rows -> 100 * rows * rows;
        open(new StepLimits(128, 4, 1024, 32));
        new Writer(cycle(1000, 60), 100);
        steps(100);
        assertThat(program.steps.subList(1, 20)).anyMatch(step -> step.getFirst() > 1);
        assertThat(program.steps.subList(20, 100)).containsOnly(List.of(1));
        cost = DraftingTest::memoryBound;
        assertThat(decode(100)).hasSizeLessThan(200);
    }

    @Test
    void draftsShrinkAsOthersJoinTheStep() {
        int[] drafted = IntStream.of(0, 1, 7)
                .map(others -> {
                    open(new StepLimits(512, 8, 1024, 256));
                    Writer copier = new Writer(cycle(1000, 60), 100);
                    IntStream.range(0, others).forEach(_ -> new Writer(cycle(100, 100), 10));
                    steps(30);
                    return copier.request.drafted();
                })
                .toArray();
        assertThat(drafted[1]).isPositive().isLessThan(drafted[0] / 2);
        assertThat(drafted[2]).isZero();
    }

    /** Three more rows are nearly free, as on a CPU that waits for memory. */
    private static int memoryBound(int rows) {
        return rows <= 4 ? 58 + 4 * rows : 18 + 14 * rows;
    }

    /** A text that repeats itself exactly, and otherwise has no token twice. */
    private static int[] cycle(int length, int period) {
        return IntStream.range(0, length).map(i -> 10 + i % period).toArray();
    }

    private static List<List<Integer>> alone(int... rows) {
        return IntStream.of(rows).mapToObj(List::of).toList();
    }

    private void open(StepLimits limits) {
        writers.clear();
        timedSteps = 0;
        program = new ScriptedProgram(limits, VOCABULARY, history -> {
            List<Integer> text = writers.get(history.getFirst()).text;
            assertThat(history).isEqualTo(text.subList(0, history.size()));
            return text.get(history.size());
        });
        pages = Pools.of(limits.pages(), true, program::poison);
        scheduler = new Scheduler(program, pages, VOCABULARY, false, this::clock);
    }

    private long clock() {
        while (timedSteps < program.steps.size()) {
            now += cost.applyAsInt(program.steps.get(timedSteps++).stream().reduce(0, Integer::sum));
        }
        return now;
    }

    private void steps(int count) {
        IntStream.range(0, count).forEach(_ -> scheduler.step());
    }

    /** Runs every request to its end, and gives the steps from {@code firstStep} on. */
    private List<List<Integer>> decode(int firstStep) {
        while (scheduler.step()) {
            assertThat(program.steps.size()).isLessThan(10_000);
        }
        assertThat(writers).allMatch(w -> w.ended && (w.length == w.text.size() || w.length == w.cancelAt));
        assertThat(pages.free()).isEqualTo(program.step().limits().pages());
        return program.steps.subList(firstStep, program.steps.size());
    }

    /** Over a step for each token after the first. */
    private double speedUp(int[] text, int promptLength) {
        open(new StepLimits(512, 4, 1024, 32));
        new Writer(text, promptLength);
        steps(1);
        long start = clock();
        decode(0);
        return (double) (text.length - promptLength - 1) * cost.applyAsInt(1) / (clock() - start);
    }
}
