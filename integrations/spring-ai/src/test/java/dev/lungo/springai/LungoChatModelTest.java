package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.lungo.ContextLengthException;
import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Message;
import dev.lungo.Model;
import dev.lungo.ReplyStream;
import io.micrometer.observation.Observation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.MimeTypeUtils;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

class LungoChatModelTest extends ChatClientContract {
    private static Model model;

    private final Recorder observations = new Recorder();
    private final LungoChatModel chat = LungoChatModel.builder(model)
            .name("script")
            .observationRegistry(observations.registry)
            .build();

    @BeforeAll
    static void load(@TempDir Path folder) throws IOException {
        model = Lungo.load(
                Script.write(folder), LoadOptions.builder().threads(1).build());
    }

    @AfterAll
    static void close() {
        model.close();
    }

    @Override
    ChatModel chatModel() {
        return chat;
    }

    @Test
    void aReplyThatRunsOutOfTimeFailsCalledOrStreamed() {
        Prompt hurried = new Prompt(
                "Hi",
                LungoChatOptions.builder()
                        .generation(options -> options.timeout(Duration.ofNanos(1)))
                        .build());

        assertThatThrownBy(() -> chat.call(hurried)).hasCauseInstanceOf(TimeoutException.class);
        assertThatThrownBy(() -> chat.stream(hurried).blockLast()).hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void defaultsApplyUnlessThePromptHasOptions() {
        LungoChatModel terse = LungoChatModel.builder(model)
                .options(ChatOptions.builder().maxTokens(1).build())
                .build();
        Prompt withOptions = new Prompt("Hi", ChatOptions.builder().topK(1).build());

        assertThat(terse.call("Hi")).isEqualTo("Hello");
        assertThat(terse.call(withOptions).getResult().getOutput().getText()).isEqualTo(Script.GREETING);
        assertThat(ChatClient.create(terse).prompt(withOptions).call().content())
                .isEqualTo("Hello");
    }

    @Test
    void withoutAClientToolCallsAreOnlyReported() {
        Script.Weather tools = new Script.Weather();
        LungoChatOptions options = LungoChatOptions.builder()
                .toolCallbacks(ToolCallbacks.from(tools))
                .build();

        Generation result =
                chat.call(new Prompt(Script.WEATHER_QUESTION, options)).getResult();

        assertThat(result.getMetadata().getFinishReason()).isEqualTo("TOOL_CALLS");
        assertThat(result.getOutput().getToolCalls())
                .extracting(AssistantMessage.ToolCall::name, AssistantMessage.ToolCall::arguments)
                .containsExactly(tuple("weather", "{\"city\": \"Oslo\"}"), tuple("weather", "{\"city\": \"Rome\"}"));
        assertThat(tools.asked).isEmpty();
    }

    @Test
    void reasoningIsStreamedInPiecesAndEndsWhole() {
        List<Generation> pieces = chat.stream(new Prompt(Script.RIDDLE))
                .map(ChatResponse::getResult)
                .collectList()
                .block();

        assertThat(pieces.stream()
                        .map(piece -> piece.getMetadata().<String>get("reasoningPiece"))
                        .filter(Objects::nonNull))
                .containsExactly("Hm,", " easy.");
        assertThat(pieces.getLast().getOutput().getMetadata()).containsEntry("reasoningContent", "Hm, easy.");
        assertThat(pieces.getLast().getMetadata().getFinishReason()).isEqualTo("STOP");
    }

    @Test
    void usageCountsCachedPages() {
        Prompt twoPagesAndABit = new Prompt("x".repeat(50));
        chat.call(twoPagesAndABit);

        assertThat(chat.call(twoPagesAndABit).getMetadata().getUsage().getCacheReadInputTokens())
                .isEqualTo(64);
    }

    @Test
    void eachSubscriptionStartsAReplyOffTheSubscribersThread() {
        List<Boolean> startedOnNonBlockingThread = new CopyOnWriteArrayList<>();
        LungoChatOptions spy = LungoChatOptions.builder()
                .generation(_ -> startedOnNonBlockingThread.add(Schedulers.isInNonBlockingThread()))
                .build();
        Flux<ChatResponse> reply = chat.stream(new Prompt("Hi", spy)).subscribeOn(Schedulers.parallel());
        assertThat(startedOnNonBlockingThread).isEmpty();

        assertThat(reply.count().block()).isEqualTo(4);
        assertThat(reply.count().block()).isEqualTo(4);
        assertThat(startedOnNonBlockingThread).containsExactly(false, false);
    }

    @Test
    void aSubscriberThatLeavesCancelsTheReply() {
        ReplyStream endless = model.streamChat(List.of(Message.user(Script.ENDLESS)), GenerationOptions.defaults());

        ReplyFlux.of(() -> endless, "script").blockFirst();

        assertThat(endless.reply().finishReason()).isEqualTo(FinishReason.CANCELLED);
    }

    @Test
    void mediaIsRefused() {
        Media picture = new Media(MimeTypeUtils.IMAGE_PNG, new ByteArrayResource(new byte[1]));
        Prompt prompt =
                new Prompt(UserMessage.builder().text("Look.").media(picture).build());

        assertThatIllegalArgumentException().isThrownBy(() -> chat.call(prompt)).withMessageContaining("image/png");
    }

    @Test
    void anotherModelIsRefused() {
        Prompt prompt = new Prompt("Hi", ChatOptions.builder().model("other").build());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> chat.call(prompt))
                .withMessageContainingAll("'other'", "'script'");
    }

    @Test
    void callsAndStreamsAreObservedAlike() {
        Prompt prompt = new Prompt("Hi", ChatOptions.builder().maxTokens(9).build());
        chat.call(prompt);
        chat.stream(prompt).blockLast();

        assertThat(observations.stopped).hasSize(2).allSatisfy(context -> {
            assertThat(context.getName()).isEqualTo("gen_ai.client.operation");
            assertThat(Recorder.tags(context))
                    .containsEntry("gen_ai.system", "lungo")
                    .containsEntry("gen_ai.request.model", "script")
                    .containsEntry("gen_ai.response.model", "script")
                    .containsEntry("gen_ai.request.max_tokens", "9")
                    .containsEntry("gen_ai.response.finish_reasons", "[\"STOP\"]")
                    .containsEntry("gen_ai.usage.input_tokens", String.valueOf(HI_TOKENS))
                    .containsEntry("gen_ai.usage.output_tokens", "3");
        });
        assertThat(observations.stopped)
                .map(context -> ((ChatModelObservationContext) context).isStreaming())
                .containsExactly(false, true);
    }

    @Test
    void aCancelledStreamStopsItsObservationUnderTheSubscribers() {
        Observation parent = Observation.start("request", observations.registry);

        chat.stream(new Prompt(Script.ENDLESS))
                .contextWrite(context -> context.put("micrometer.observation", parent))
                .take(1)
                .blockLast();

        assertThat(observations.stopped)
                .singleElement()
                .extracting(Observation.Context::getParentObservation)
                .isSameAs(parent);
    }

    @Test
    void aFailureReachesTheSubscriberAndTheObservation() {
        Flux<ChatResponse> tooLong = chat.stream(new Prompt("x ".repeat(model.contextLength())));

        assertThatThrownBy(tooLong::blockLast).isInstanceOf(ContextLengthException.class);
        assertThat(observations.stopped)
                .singleElement()
                .extracting(Observation.Context::getError)
                .isInstanceOf(ContextLengthException.class);
    }
}
