package dev.lungo.springai.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.springai.LungoChatOptions;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LungoPropertiesTest {
    private static LungoProperties.Chat chat(String lines) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(lines));
        return new Binder(new MapConfigurationPropertySource(properties))
                .bind("", LungoProperties.Chat.class)
                .get();
    }

    @Test
    void everyGenerationPropertyIsMapped() throws IOException {
        LungoProperties.Chat chat = chat("""
                max-tokens=7
                temperature=0.1
                top-k=3
                top-p=0.2
                presence-penalty=0.3
                frequency-penalty=0.4
                stop-sequences=a,b
                min-p=0.5
                repetition-penalty=1.5
                seed=9
                reasoning=false
                timeout=30""");
        LungoChatOptions portable = chat.options();
        GenerationOptions.Builder adjusted = GenerationOptions.builder();
        chat.adjust(adjusted);
        GenerationOptions own = adjusted.build();

        assertThat(portable.getMaxTokens()).isEqualTo(7);
        assertThat(portable.getTemperature()).isEqualTo(0.1);
        assertThat(portable.getTopK()).isEqualTo(3);
        assertThat(portable.getTopP()).isEqualTo(0.2);
        assertThat(portable.getPresencePenalty()).isEqualTo(0.3);
        assertThat(portable.getFrequencyPenalty()).isEqualTo(0.4);
        assertThat(portable.getStopSequences()).containsExactly("a", "b");
        assertThat(own.minP()).hasValue(0.5);
        assertThat(own.repetitionPenalty()).hasValue(1.5);
        assertThat(own.seed()).hasValue(9);
        assertThat(own.reasoning()).isFalse();
        assertThat(own.timeout()).hasValue(Duration.ofSeconds(30));
    }

    @Test
    void everyLoadPropertyIsMapped() throws IOException {
        LoadOptions options = chat("""
                load.device=cuda:1
                load.threads=3
                load.context=100
                load.quantize=q4_0
                load.kv-type=q8_0
                load.cache-tokens=200
                load.parallel=4
                load.max-queue=5
                load.same-bits=true
                load.plan-store=/var/plans.txt""").load().options();

        assertThat(options.device()).isEqualTo("cuda:1");
        assertThat(options.threads()).hasValue(3);
        assertThat(options.context()).hasValue(100);
        assertThat(options.quantize()).hasValue("q4_0");
        assertThat(options.kvType()).isEqualTo("q8_0");
        assertThat(options.cacheTokens()).hasValue(200);
        assertThat(options.parallel()).isEqualTo(4);
        assertThat(options.maxQueue()).isEqualTo(5);
        assertThat(options.sameBits()).isTrue();
        assertThat(options.planStore()).hasValue(Path.of("/var/plans.txt"));
    }

    @Test
    void idesGetADescriptionOfEveryProperty() {
        List<JsonNode> properties = JsonMapper.shared()
                .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .get("properties")
                .valueStream()
                .toList();

        assertThat(properties)
                .allMatch(property -> property.has("description"))
                .map(property -> property.get("name").asString())
                .contains("spring.ai.lungo.chat.model", "spring.ai.lungo.embedding.load.kv-type");
    }
}
