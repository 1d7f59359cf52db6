package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.lungo.GenerationOptions;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.converter.BeanOutputConverter;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.ai.tool.function.FunctionToolCallback;

/** Lungo refuses keywords that it cannot enforce, so it has to know all that Spring AI writes for ordinary types. */
class GeneratedSchemasTest {
    record Scalars(String a, boolean b, byte c, short d, int e, long f, float g, Double h, char i, Script.Colour j) {}

    record Values(
            BigDecimal a,
            BigInteger b,
            UUID c,
            URI d,
            Object e,
            Optional<String> f,
            @Nullable String g) {}

    record Times(LocalDate a, LocalTime b, LocalDateTime c, Instant d, OffsetDateTime e, ZonedDateTime f) {}

    record Spans(Duration a, Period b, Year c, YearMonth d, ZoneId e, Date f) {}

    record Containers(
            List<String> a, Set<Integer> b, Map<String, Double> c, int[] d, byte[] e, List<List<Script.Sky>> f) {}

    record Shared(Script.Sky morning, Script.Sky evening) {}

    record Tree(String name, List<Tree> children) {}

    record Annotated(
            @JsonPropertyDescription("A name.") String name,

            @Schema(minimum = "0", maximum = "150", example = "36")
            int age,

            @Schema(pattern = "^[A-Z]{2}$", defaultValue = "NO")
            String country) {}

    record Unique(@ArraySchema(uniqueItems = true) List<String> tags) {}

    static final class Tools {
        @Tool
        void none() {}

        @Tool
        void plain(@ToolParam(description = "A city.") String city, @ToolParam(required = false) Integer days) {}

        @Tool
        void records(Scalars a, Values b, Times c, Containers d, Shared e, Tree f, Annotated g, ToolContext context) {}
    }

    private static GenerationOptions heldTo(Class<?> type) {
        return LungoChatOptions.builder()
                .outputSchema(new BeanOutputConverter<>(type).getJsonSchema())
                .build()
                .toGenerationOptions();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Scalars.class,
                Values.class,
                Times.class,
                Spans.class,
                Containers.class,
                Shared.class,
                Tree.class,
                Tree[].class,
                Annotated.class
            })
    void recordsAreAccepted(Class<?> type) {
        assertThat(heldTo(type).constraint()).isPresent();
    }

    @Test
    void toolsAreAccepted() {
        GenerationOptions options = LungoChatOptions.builder()
                .toolCallbacks(ToolCallbacks.from(new Tools()))
                .toolCallbacks(
                        FunctionToolCallback.builder("supplier", () -> "noon").build(),
                        FunctionToolCallback.builder("function", (Tree tree) -> tree.name())
                                .inputType(Tree.class)
                                .build())
                .build()
                .toGenerationOptions();

        assertThat(options.tools())
                .map(dev.lungo.Tool::name)
                .containsExactlyInAnyOrder("none", "plain", "records", "supplier", "function");
    }

    @Test
    void aKeywordThatCannotBeEnforcedIsNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> heldTo(Unique.class))
                .withMessageContaining("#/properties/tags/uniqueItems");
    }
}
