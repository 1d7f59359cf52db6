package dev.lungo.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RealModelTest {
    record Person(String name, int age) {}

    interface Assistant {
        TokenStream answer(String question);

        Person extract(String text);
    }

    @Test
    void aServiceStreamsAnAnswerAndFillsARecord() {
        LoadOptions load = LoadOptions.builder().quantize("q8_0").context(1024).build();
        ChatRequestParameters brief = ChatRequestParameters.builder()
                .temperature(0.0)
                .maxOutputTokens(40)
                .build();
        try (Model model = Lungo.load("HuggingFaceTB/SmolLM2-135M-Instruct", load)) {
            Assistant assistant = AiServices.builder(Assistant.class)
                    .chatModel(LungoChatModel.builder(model)
                            .defaultRequestParameters(brief)
                            .build())
                    .streamingChatModel(LungoStreamingChatModel.builder(model)
                            .defaultRequestParameters(brief)
                            .build())
                    .build();
            StringBuilder pieces = new StringBuilder();
            CompletableFuture<ChatResponse> response = new CompletableFuture<>();

            assistant
                    .answer("What is the capital of France?")
                    .onPartialResponse(pieces::append)
                    .onCompleteResponse(response::complete)
                    .onError(response::completeExceptionally)
                    .start();

            assertThat(response.join().aiMessage().text()).contains("Paris").isEqualTo(pieces.toString());
            assertThat(assistant.extract("Ada is 36 years old. Give her name and age."))
                    .isEqualTo(new Person("Ada", 36));
        }
    }
}
