package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ServeProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.openai.OpenAiEmbeddingModel;
import org.springframework.ai.openai.OpenAiEmbeddingOptions;

/** Spring AI's own OpenAI client against {@code lungo serve}. */
class OpenAiClientTest extends ChatClientContract {
    private static ServeProcess server;
    private static ChatModel chat;

    @BeforeAll
    static void serve(@TempDir Path folder) throws IOException, InterruptedException {
        server = new ServeProcess(
                Script.write(folder).toString(),
                EmbeddingReference.MODEL.toString(),
                "--alias=script",
                "--alias=embedder",
                "--kv-type=f32",
                "--threads=1");
        chat = OpenAiChatModel.builder()
                .options(OpenAiChatOptions.builder()
                        .baseUrl(server.baseUrl())
                        .apiKey("unused")
                        .model("script")
                        .temperature(0.0)
                        .maxRetries(0)
                        .build())
                .build();
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
    }

    @Override
    ChatModel chatModel() {
        return chat;
    }

    @Test
    void vectorsMatchTheReference() throws IOException {
        OpenAiEmbeddingModel embedder = OpenAiEmbeddingModel.builder()
                .options(OpenAiEmbeddingOptions.builder()
                        .baseUrl(server.baseUrl())
                        .apiKey("unused")
                        .model("embedder")
                        .build())
                .build();

        EmbeddingResponse response = embedder.embedForResponse(EmbeddingReference.SHORT_TEXTS);

        EmbeddingReference.assertVectors(
                response.getResults().stream().map(Embedding::getOutput).toList(), 3);
        assertThat(response.getMetadata().getModel()).isEqualTo("embedder");
    }
}
