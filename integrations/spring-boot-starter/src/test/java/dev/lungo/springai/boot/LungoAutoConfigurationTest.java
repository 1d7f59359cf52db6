package dev.lungo.springai.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.ContextLengthException;
import dev.lungo.springai.LungoChatModel;
import dev.lungo.springai.LungoChatOptions;
import dev.lungo.springai.LungoEmbeddingModel;
import dev.lungo.testing.ScriptedModel;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.observation.ChatModelObservationConvention;
import org.springframework.ai.chat.observation.DefaultChatModelObservationConvention;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;

class LungoAutoConfigurationTest {
    private static final Path EMBEDDER =
            Path.of(System.getProperty("lungo.root"), "fixtures", "retrieval", "bert-embedder");
    private static final String CHAT_MODEL = "spring.ai.lungo.chat.model=";
    private static final String EMBEDDING_MODEL = "spring.ai.lungo.embedding.model=";

    private static Path script;

    private final ApplicationContextRunner unnamed =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(LungoAutoConfiguration.class));
    private final ApplicationContextRunner both =
            unnamed.withPropertyValues(CHAT_MODEL + script, EMBEDDING_MODEL + EMBEDDER);

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}

    @BeforeAll
    static void writeScript(@TempDir Path folder) throws IOException {
        script = ScriptedModel.write(folder, ScriptedModel.CHAT_ML, "Hello", " there", ".");
    }

    private static List<String> lungoThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("lungo"))
                .toList();
    }

    @Test
    void anApplicationGetsAChatClientWithItsProperties() {
        new ApplicationContextRunner()
                .withUserConfiguration(Application.class)
                .withPropertyValues(
                        CHAT_MODEL + script,
                        "spring.ai.lungo.chat.max-tokens=2",
                        "spring.ai.lungo.chat.load.context=64")
                .run(context -> {
                    ChatClient client =
                            context.getBean(ChatClient.Builder.class).build();

                    assertThat(client.prompt("Hi").call().content()).isEqualTo("Hello there");
                    assertThatThrownBy(
                                    () -> client.prompt("x".repeat(64)).call().content())
                            .isInstanceOf(ContextLengthException.class);
                    assertThat(context).hasSingleBean(ChatMemory.class).doesNotHaveBean(EmbeddingModel.class);
                });
    }

    @Test
    void anApplicationThatNamesNoModelStartsAndLoadsNothing() {
        new ApplicationContextRunner()
                .withUserConfiguration(Application.class)
                .withPropertyValues(CHAT_MODEL)
                .run(context -> {
                    assertThat(context).doesNotHaveBean(ChatModel.class).doesNotHaveBean(EmbeddingModel.class);
                    assertThat(lungoThreads()).isEmpty();
                });
    }

    @Test
    void lungosOwnOptionsSurviveARequestsOptions() {
        unnamed.withPropertyValues(CHAT_MODEL + script, "spring.ai.lungo.chat.timeout=1ns")
                .run(context -> {
                    var request = ChatClient.create(context.getBean(ChatModel.class))
                            .prompt("Hi")
                            .options(LungoChatOptions.builder().generation(g -> g.seed(1)));

                    assertThatThrownBy(() -> request.call().content()).hasRootCauseInstanceOf(TimeoutException.class);
                });
    }

    @Test
    void theEmbeddingModelFollowsItsProperties() {
        unnamed.withPropertyValues(
                        EMBEDDING_MODEL + EMBEDDER,
                        "spring.ai.lungo.embedding.dimensions=5",
                        "spring.ai.lungo.embedding.truncate=true")
                .run(context -> assertThat(context.getBean(EmbeddingModel.class).embed("sky ".repeat(1000)))
                        .hasSize(5));
    }

    @Test
    void theChosenProviderIsHonouredForEachKind() {
        both.withPropertyValues("spring.ai.model.chat=openai", "spring.ai.model.embedding=lungo")
                .run(context ->
                        assertThat(context).doesNotHaveBean(ChatModel.class).hasSingleBean(LungoEmbeddingModel.class));
        both.withPropertyValues("spring.ai.model.chat=lungo", "spring.ai.model.embedding=none")
                .run(context ->
                        assertThat(context).hasSingleBean(LungoChatModel.class).doesNotHaveBean(EmbeddingModel.class));
    }

    @Test
    void theUsersModelsTakeThePlaceOfLungos() {
        EmbeddingModel own = new EmbeddingModel() {
            @Override
            public EmbeddingResponse call(EmbeddingRequest request) {
                return new EmbeddingResponse(List.of());
            }

            @Override
            public float[] embed(Document document) {
                return new float[0];
            }
        };
        both.withBean(ChatModel.class, () -> _ -> new ChatResponse(List.of()))
                .withBean(EmbeddingModel.class, () -> own)
                .run(context -> {
                    assertThat(context).hasSingleBean(ChatModel.class).hasSingleBean(EmbeddingModel.class);
                    assertThat(lungoThreads()).isEmpty();
                });
    }

    @Test
    void theUsersRegistryAndConventionAreUsed() {
        List<String> observed = new ArrayList<>();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                observed.add(context.getName() + ": " + context.getContextualName());
            }
        });
        ChatModelObservationConvention renaming = new DefaultChatModelObservationConvention() {
            @Override
            public String getName() {
                return "own";
            }
        };

        both.withBean(ObservationRegistry.class, () -> registry)
                .withBean(ChatModelObservationConvention.class, () -> renaming)
                .run(context -> {
                    context.getBean(ChatModel.class).call("Hi");
                    context.getBean(EmbeddingModel.class).embed("sky");
                });

        assertThat(observed).containsExactly("own: chat " + script, "gen_ai.client.operation: embedding " + EMBEDDER);
    }

    @Test
    void closingTheContextClosesTheModels() {
        AtomicReference<ChatModel> chat = new AtomicReference<>();
        both.run(context -> {
            chat.set(context.getBean(ChatModel.class));
            assertThat(lungoThreads()).isNotEmpty();
        });

        assertThat(lungoThreads()).isEmpty();
        assertThatIllegalStateException().isThrownBy(() -> chat.get().call("Hi"));
    }

    @ParameterizedTest
    @CsvSource({
        "chat.temperature=-1, spring.ai.lungo.chat: temperature",
        "chat.min-p=2, spring.ai.lungo.chat: min-p",
        "chat.load.quantize=q3, spring.ai.lungo.chat: quantize",
        "chat.model=/no/such/model.gguf, /no/such/model.gguf",
        "chat.model=EMBEDDER, cannot predict text",
        "chat.temprature=1, spring.ai.lungo.chat.temprature",
        "embedding.model=SCRIPT, cannot embed",
        "embedding.dimensions=9999, spring.ai.lungo.embedding: 9"
    })
    void aBadPropertyStopsTheStartAndLeavesNoThread(String property, String complaint) {
        String given = property.replace("EMBEDDER", EMBEDDER.toString()).replace("SCRIPT", script.toString());

        both.withPropertyValues("spring.ai.lungo." + given)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(complaint));

        assertThat(lungoThreads()).isEmpty();
    }

    @Test
    void choosingLungoWithoutAModelIsExplained() {
        unnamed.withPropertyValues("spring.ai.model.chat=lungo")
                .run(context -> assertThat(new SetUpFailureAnalyzer()
                                .analyze(context.getStartupFailure())
                                .getDescription())
                        .contains("spring.ai.lungo.chat", "'model' is not set"));
    }
}
