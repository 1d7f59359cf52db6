package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.lungo.GenerationOptions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.support.ToolCallbacks;

class LungoChatOptionsTest {
    @Test
    void everyPortableOptionIsMapped() {
        ChatOptions portable = ChatOptions.builder()
                .maxTokens(7)
                .temperature(0.1)
                .topK(3)
                .topP(0.2)
                .presencePenalty(0.3)
                .frequencyPenalty(0.4)
                .stopSequences(List.of("a", "b"))
                .build();

        GenerationOptions options = LungoChatOptions.of(portable, "model").toGenerationOptions();

        assertThat(options.maxTokens()).hasValue(7);
        assertThat(options.temperature()).hasValue(0.1);
        assertThat(options.topK()).hasValue(3);
        assertThat(options.topP()).hasValue(0.2);
        assertThat(options.presencePenalty()).isEqualTo(0.3);
        assertThat(options.frequencyPenalty()).isEqualTo(0.4);
        assertThat(options.stops()).containsExactly("a", "b");
    }

    @Test
    void aPortableSchemaIsKept() {
        ChatOptions portable =
                StructuredOutputChatOptions.builder().outputSchema("{}").build();

        assertThat(LungoChatOptions.of(portable, "model").getOutputSchema()).isEqualTo("{}");
    }

    @Test
    void adjustmentsAddUpAndTheLaterWins() {
        GenerationOptions options = LungoChatOptions.builder()
                .toolCallbacks(ToolCallbacks.from(new Script.Weather()))
                .generation(g -> g.seed(1).minP(0.5))
                .combineWith(
                        LungoChatOptions.builder().generation(g -> g.seed(2).requiredTool("weather")))
                .build()
                .toGenerationOptions();

        assertThat(options.seed()).hasValue(2);
        assertThat(options.minP()).hasValue(0.5);
        assertThat(options.requiredTool()).hasValue("weather");
    }

    @Test
    void copiesAreEqualAndIndependent() {
        LungoChatOptions.Builder builder = LungoChatOptions.builder()
                .topK(3)
                .toolContext(Map.of("user", "ada"))
                .outputSchema("{}")
                .generation(g -> g.seed(1));
        LungoChatOptions options = builder.build();

        assertThat(options.mutate().build()).isEqualTo(options).hasSameHashCodeAs(options);
        assertThat(options.mutate().outputSchema(null).build()).isNotEqualTo(options);
        assertThat(builder.clone().generation(g -> g.seed(2)).build()).isNotEqualTo(options);
        assertThat(builder.build()).isEqualTo(options);
    }

    @Test
    void aValueOutOfRangeIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LungoChatOptions.builder().topP(2.0).build())
                .withMessageContaining("top-p");
    }

    @Test
    void anotherProvidersOptionsAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LungoChatOptions.builder()
                        .combineWith(OpenAiChatOptions.builder().n(2)))
                .withMessageContaining("OpenAiChatOptions");
    }
}
