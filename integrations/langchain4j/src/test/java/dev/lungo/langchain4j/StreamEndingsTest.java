package dev.lungo.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.lungo.GenerationOptions;
import dev.lungo.Model;
import dev.lungo.ReplyStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a stream ends, its handler hears of that once at most, and its thread ends. */
class StreamEndingsTest {
    private Model model;
    private StreamingChatModel streaming;

    @BeforeEach
    void load(@TempDir Path folder) throws IOException {
        model = Scripts.load(Scripts.endless(folder));
        streaming = LungoStreamingChatModel.builder(model).build();
    }

    @AfterEach
    void close() {
        model.close();
    }

    private static ChatRequest.Builder hi() {
        return ChatRequest.builder().messages(UserMessage.from("Hi"));
    }

    @Test
    void cancellingStopsTheModelAndSilencesTheHandler() throws InterruptedException {
        Transcript heard = new Transcript() {
            @Override
            public void onPartialResponse(PartialResponse piece, PartialResponseContext context) {
                onPartialResponse(piece.text());
                context.streamingHandle().cancel();
                events.add("cancelled " + context.streamingHandle().isCancelled());
            }
        }.follow(streaming, hi().build());

        assertThat(heard.events).containsExactly("says a", "cancelled true");
        assertThat(new Transcript().follow(streaming, hi().maxOutputTokens(2).build()).events)
                .containsExactly("says a", "says b", "ends LENGTH");
    }

    @Test
    void whatAHandlerThrowsEndsTheReplyAndComesBackUnchanged() throws InterruptedException {
        Transcript heard = new Transcript() {
            @Override
            public void onPartialResponse(String text) {
                super.onPartialResponse(text);
                throw new IllegalArgumentException("enough");
            }
        }.follow(streaming, hi().build());

        assertThat(heard.events).containsExactly("says a", "fails IllegalArgumentException");
    }

    @Test
    void aFailureAtTheEndReachesTheHandlerToo() throws InterruptedException {
        Transcript heard = new Transcript() {
            @Override
            public void onCompleteResponse(ChatResponse response) {
                throw new IllegalStateException("a tool failed");
            }
        }.follow(streaming, hi().maxOutputTokens(1).build());

        assertThat(heard.events).containsExactly("says a", "fails IllegalStateException");
    }

    @Test
    void refusalsAndTimeoutsGoToTheHandler() throws InterruptedException {
        ChatRequest tooLong = hi().messages(UserMessage.from("x ".repeat(model.contextLength() / 2)))
                .build();
        StreamingChatModel hasty = LungoStreamingChatModel.builder(model)
                .options(
                        GenerationOptions.builder().timeout(Duration.ofNanos(1)).build())
                .build();

        assertThat(new Transcript().follow(streaming, tooLong).events).containsExactly("fails InvalidRequestException");
        assertThat(new Transcript().follow(hasty, hi().build()).events).endsWith("fails TimeoutException");
        try (ReplyStream _ = model.streamCompletion("a", GenerationOptions.defaults())) {
            assertThat(new Transcript().follow(streaming, hi().build()).events)
                    .containsExactly("fails RateLimitException");
        }
    }

    @Test
    void closingTheModelFailsARunningReply() throws InterruptedException {
        Transcript heard = new Transcript() {
            @Override
            public void onPartialResponse(String text) {
                model.close();
            }
        }.follow(streaming, hi().build());

        assertThat(heard.events).containsExactly("fails LangChain4jException");
        assertThat(heard.outcome.exceptionNow()).hasMessageContaining("closed");
    }
}
