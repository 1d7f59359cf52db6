package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.engine.records.RecordReader;
import dev.lungo.engine.records.RecordSchema;
import dev.lungo.testing.Fixtures;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Records, constraints, tools and the queue through the public API, on a real model. */
class AgentTest {
    private static final GenerationOptions BRIEF =
            GenerationOptions.builder().maxTokens(200).build();
    private static Model model;

    enum Mood {
        HAPPY,
        SAD
    }

    record Person(String name, int age) {}

    record Entry(Person author, Mood mood, boolean isPublic, Optional<LocalDate> day, double score) {}

    record Picky(byte number) {
        Picky {
            throw new IllegalArgumentException("never content");
        }
    }

    record Odd(Thread thread) {}

    @BeforeAll
    static void load() {
        model = Lungo.load(
                Fixtures.SMOLLM2,
                LoadOptions.builder()
                        .quantize("q8_0")
                        .context(1024)
                        .parallel(2)
                        .maxQueue(1)
                        .build());
    }

    @AfterAll
    static void close() {
        model.close();
    }

    @Test
    void aReplyComesAsARecord() {
        assertThat(model.chat("Ada is 36 years old. Give her name and age as JSON.", Person.class))
                .isEqualTo(new Person("Ada", 36));
        assertThat(model.chat(List.of(Message.user("Write a diary entry by Ada, 36, as JSON.")), BRIEF, Entry.class))
                .hasNoNullFieldsOrProperties();
    }

    @Test
    void recordsHoldCollectionsAndThemselves() {
        record Tree(Map<String, Long> counts, Set<Mood> moods, List<Tree> below, Optional<UUID> id) {}
        String leaf = "{\"counts\": {}, \"moods\": [], \"below\": [], \"id\": null}";
        UUID id = UUID.randomUUID();
        assertThat(RecordReader.read(
                        "{\"counts\": {\"a\": 7}, \"moods\": [\"SAD\", \"SAD\"], \"below\": [%s], \"id\": \"%s\"}"
                                .formatted(leaf, id),
                        Tree.class))
                .isEqualTo(new Tree(
                        Map.of("a", 7L),
                        Set.of(Mood.SAD),
                        List.of(new Tree(Map.of(), Set.of(), List.of(), Optional.empty())),
                        Optional.of(id)));
        assertThat(RecordSchema.of(Tree.class)).containsKey("$ref");
    }

    @Test
    void aRecordThatCannotBeFilledSaysWhy() {
        assertThatThrownBy(() -> model.chat("Hi", Odd.class)).hasMessageContaining("Odd.thread");
        assertThatThrownBy(() -> model.chat("Hi", Picky.class))
                .isInstanceOf(LungoException.class)
                .hasMessage("Picky refused the model's values: never content");
        GenerationOptions tiny = GenerationOptions.builder().maxTokens(2).build();
        assertThatThrownBy(() -> model.chat(List.of(Message.user("Hi")), tiny, Person.class))
                .hasMessageContaining("cut off");
    }

    @Test
    void choicesAndPatternsHoldTheText() {
        assertThat(ask("What is the capital of France?", Constraint.choice(List.of("Rome", "Paris", "東京"))))
                .isEqualTo("Paris");
        assertThat(ask("Say something.", Constraint.regex("😀{2}-\\d{3}"))).matches("😀😀-\\d{3}");
    }

    private static String ask(String question, Constraint constraint) {
        return model.chat(question, BRIEF.toBuilder().constraint(constraint).build())
                .text();
    }

    @Test
    void aToolIsCalledAndItsResultIsRead() {
        Tool weather = Tool.of("weather", "Gives the weather in a city.", """
                {"type": "object", "properties": {"city": {"enum": ["Rome", "Paris"]}}, "required": ["city"]}""");
        GenerationOptions options = BRIEF.toBuilder().tool(weather).build();
        List<Message> chat = new ArrayList<>(List.of(Message.user("What is the weather in Paris?")));
        Reply call = model.chat(
                chat, options.toBuilder().toolChoice(ToolChoice.REQUIRED).build());
        assertThat(call.finishReason()).isEqualTo(FinishReason.TOOL_CALLS);
        assertThat(call.toolCalls().getFirst().arguments()).isEqualToIgnoringWhitespace("{\"city\":\"Paris\"}");

        chat.addAll(List.of(
                call.message(), Message.toolResult(call.toolCalls().getFirst().id(), "Sunny, 23 degrees.")));
        Reply answer =
                model.chat(chat, options.toBuilder().toolChoice(ToolChoice.NONE).build());
        assertThat(answer.toolCalls()).isEmpty();
        assertThat(answer.text()).containsIgnoringCase("sunny");
    }

    @Test
    void aFullQueueRefusesAndADeadlineEndsAWait() {
        GenerationOptions endless = GenerationOptions.builder()
                .constraint(Constraint.regex("a{9000}"))
                .build();
        try (ReplyStream _ = model.streamCompletion("a", endless);
                ReplyStream _ = model.streamCompletion("a", endless);
                ReplyStream waiting = model.streamCompletion(
                        "a", endless.toBuilder().timeout(Duration.ofMillis(300)).build())) {
            assertThatThrownBy(() -> model.chat("Hi")).isInstanceOf(QueueFullException.class);
            assertThat(waiting.reply().finishReason()).isEqualTo(FinishReason.TIMEOUT);
            assertThat(waiting.reply().tokens()).isEmpty();
        }
    }
}
