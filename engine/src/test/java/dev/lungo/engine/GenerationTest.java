package dev.lungo.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.models.Checkpoint;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Pools;
import dev.lungo.testing.ScriptedProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies from a scripted source of logits, so that every token is known. */
class GenerationTest {
    private static final int END_OF_TEXT = 0;
    private static final int END_OF_TURN = 2;
    private static final int[] PROMPT = {5};
    private static final int CONTEXT = 64;

    private final ModelText text = text();
    private final List<Engine> engines = new ArrayList<>();

    @AfterEach
    void close() {
        engines.forEach(Engine::close);
    }

    @ParameterizedTest
    @CsvSource({"go END more, 'go '", "go EN, go EN", "yes!END, yes!"})
    void aStopStringEndsTheReplyAndIsLeftOut(String written, String expected) {
        Generation generation =
                start(writes(written, END_OF_TURN), GenerationOptions.builder().stop("END"));
        assertThat(String.join("", pieces(generation))).isEqualTo(expected);
        assertThat(generation.await().text()).isEqualTo(expected);
        assertThat(generation.await().reason()).isEqualTo(FinishReason.STOP);
    }

    @Test
    void anEmojiSplitOverTokensArrivesWhole() {
        assertThat(text.encode("🦉", false)).hasSizeGreaterThanOrEqualTo(3);
        assertThat(pieces(start(writes("a🦉b", END_OF_TURN), GenerationOptions.builder())))
                .containsExactly("a", "🦉", "b");
    }

    @ParameterizedTest
    @ValueSource(ints = {END_OF_TEXT, END_OF_TURN})
    void everyDeclaredEndTokenEndsTheReply(int end) {
        Generation.Result result =
                start(writes("ok", end), GenerationOptions.builder()).await();
        assertThat(result.tokens()).isEqualTo(text.encode("ok", false));
        assertThat(result.reason()).isEqualTo(FinishReason.STOP);
    }

    @Test
    void aReplyEndsAtItsLimitOrWhenTheContextIsFull() {
        assertThat(start(_ -> 70, GenerationOptions.builder().maxTokens(3))
                        .await()
                        .tokens())
                .containsExactly(70, 70, 70);
        Generation.Result full =
                start(_ -> 70, GenerationOptions.builder().maxTokens(1000)).await();
        assertThat(full.tokens()).hasSize(CONTEXT - PROMPT.length);
        assertThat(full.reason()).isEqualTo(FinishReason.LENGTH);
    }

    @Test
    void aReplyEndsWithinADraftAtAStopStringOrAnEndToken() {
        // The first draft follows two plain steps and needs no measurement, so it does not depend on the clock.
        int[] line = text.encode("0123456789#$%&()*+", false);
        int[] prompt = IntStream.range(0, 2 * line.length)
                .map(i -> line[i % line.length])
                .toArray();
        Function<List<Integer>, Integer> copies = history -> line[history.size() % line.length];
        Generation.Result stopped =
                start(prompt, copies, GenerationOptions.builder().stop("34")).await();
        assertThat(stopped.text()).isEqualTo("012");
        assertThat(stopped.tokens()).isEqualTo(text.encode("01234", false));

        Generation.Result ended = start(
                        prompt,
                        history -> history.size() == prompt.length + 4 ? END_OF_TURN : copies.apply(history),
                        GenerationOptions.builder())
                .await();
        assertThat(ended.text()).isEqualTo("0123");
        assertThat(List.of(stopped, ended))
                .allMatch(result ->
                        result.ending().drafted() > 2 && result.ending().accepted() == 1);
    }

    @Test
    void aDraftNeverPassesTheLimitOrTheContext() {
        int[] prompt = IntStream.generate(() -> 70).limit(CONTEXT - 6).toArray();
        Generation.Result limited =
                start(prompt, _ -> 70, GenerationOptions.builder().maxTokens(5)).await();
        assertThat(limited.tokens()).hasSize(5);
        assertThat(limited.ending().drafted()).isEqualTo(1);
        Generation.Result full =
                start(prompt, _ -> 70, GenerationOptions.builder()).await();
        assertThat(full.tokens()).hasSize(6);
        assertThat(full.ending().drafted()).isEqualTo(2);
    }

    @Test
    void aCancelledReplyKeepsWhatWasWritten() {
        CompletableFuture<Generation> self = new CompletableFuture<>();
        self.complete(start(
                history -> {
                    if (history.size() == 3) {
                        self.join().cancel();
                    }
                    return 70;
                },
                GenerationOptions.builder()));
        assertThat(self.join().await().tokens()).hasSize(3);
        assertThat(self.join().await().reason()).isEqualTo(FinishReason.CANCELLED);
    }

    @Test
    void anInterruptCancelsTheReplyAndIsKept() {
        CompletableFuture<Integer> token = new CompletableFuture<>();
        Generation generation = start(_ -> token.join(), GenerationOptions.builder());
        Thread.currentThread().interrupt();
        assertThatThrownBy(generation::await).isInstanceOf(LungoException.class).hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
        token.complete(70);
        assertThat(generation.await().reason()).isEqualTo(FinishReason.CANCELLED);
    }

    @Test
    void anErrorOnTheEnginesThreadFailsItsCallsInsteadOfHangingThem() {
        Generation generation = start(
                _ -> {
                    throw new OutOfMemoryError("Java heap space");
                },
                GenerationOptions.builder());
        assertThatThrownBy(generation::nextPiece)
                .isInstanceOf(LungoException.class)
                .hasMessageContaining("heap");
        engines.getLast().requireOpen();
        Generation fatal = start(
                _ -> {
                    throw new InternalError("broken");
                },
                GenerationOptions.builder());
        assertThatThrownBy(fatal::await).isInstanceOf(LungoException.class).hasMessageContaining("broken");
        assertThatThrownBy(engines.getLast()::requireOpen)
                .hasMessageContainingAll("stopped", "broken")
                .hasMessageNotContaining("java.lang");
    }

    private Function<List<Integer>, Integer> writes(String reply, int end) {
        int[] ids = text.encode(reply, false);
        return history -> history.size() - PROMPT.length < ids.length ? ids[history.size() - PROMPT.length] : end;
    }

    private Generation start(Function<List<Integer>, Integer> script, GenerationOptions.Builder options) {
        return start(PROMPT, script, options);
    }

    private Generation start(int[] prompt, Function<List<Integer>, Integer> script, GenerationOptions.Builder options) {
        ScriptedProgram program = new ScriptedProgram(new StepLimits(16, 4, CONTEXT, 2), 300, script);
        engines.add(new Engine(program, Pools.of(2, true, program::poison), 300, 300, false, 0));
        return Generation.start(engines.getLast(), text, text.completion(prompt, options.build()), options.build());
    }

    private static List<String> pieces(Generation generation) {
        return Stream.generate(generation::nextPiece)
                .takeWhile(Objects::nonNull)
                .toList();
    }

    private static ModelText text() {
        try (Checkpoint checkpoint = Checkpoint.open(Fixtures.path("models/llama"))) {
            return new ModelText(checkpoint, LoadOptions.defaults());
        }
    }
}
