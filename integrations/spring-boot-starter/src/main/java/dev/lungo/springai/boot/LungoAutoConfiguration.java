package dev.lungo.springai.boot;

import dev.lungo.EmbeddingOptions;
import dev.lungo.GenerationOptions;
import dev.lungo.LungoException;
import dev.lungo.Model;
import dev.lungo.springai.LungoChatModel;
import dev.lungo.springai.LungoChatOptions;
import dev.lungo.springai.LungoEmbeddingModel;
import io.micrometer.observation.ObservationRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.observation.ChatModelObservationConvention;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationConvention;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;

/** Loads the models that the properties under {@code spring.ai.lungo} name. Public only so that it can be excluded. */
@AutoConfiguration
@EnableConfigurationProperties(LungoProperties.class)
public final class LungoAutoConfiguration {
    LungoAutoConfiguration() {}

    @Bean
    LoadedModels lungoLoadedModels() {
        return new LoadedModels();
    }

    @Bean
    @Conditional(ModelWanted.ForChat.class)
    @ConditionalOnMissingBean(ChatModel.class)
    LungoChatModel lungoChatModel(
            LungoProperties properties,
            LoadedModels models,
            ObjectProvider<ObservationRegistry> registry,
            ObjectProvider<ChatModelObservationConvention> convention) {
        LungoProperties.Chat chat = properties.chat();
        try {
            String name = required(chat.model());
            LungoChatOptions options = chat.options();
            Model model = models.load(name, chat.load().options());
            requireChats(model);
            LungoChatModel.Builder builder =
                    LungoChatModel.builder(model).name(name).options(options);
            registry.ifUnique(builder::observationRegistry);
            convention.ifAvailable(builder::observationConvention);
            return builder.build();
        } catch (IllegalArgumentException | LungoException e) {
            throw new SetUpException(LungoProperties.PREFIX + ".chat", e);
        }
    }

    @Bean
    @Conditional(ModelWanted.ForEmbedding.class)
    @ConditionalOnMissingBean(EmbeddingModel.class)
    LungoEmbeddingModel lungoEmbeddingModel(
            LungoProperties properties,
            LoadedModels models,
            ObjectProvider<ObservationRegistry> registry,
            ObjectProvider<EmbeddingModelObservationConvention> convention) {
        LungoProperties.Embedding embedding = properties.embedding();
        try {
            String name = required(embedding.model());
            EmbeddingOptions options = embedding.options();
            Model model = models.load(name, embedding.load().options());
            LungoEmbeddingModel.Builder builder =
                    LungoEmbeddingModel.builder(model).name(name).options(options);
            registry.ifUnique(builder::observationRegistry);
            convention.ifAvailable(builder::observationConvention);
            return builder.build();
        } catch (IllegalArgumentException | LungoException e) {
            throw new SetUpException(LungoProperties.PREFIX + ".embedding", e);
        }
    }

    private static String required(@Nullable String name) {
        if (name == null || name.isBlank()) {
            throw new IllegalArgumentException("Lungo is the chosen provider, but the property 'model' is not set.");
        }
        return name;
    }

    /** Only asking for a reply finds an embedder, or a model without a template. */
    private static void requireChats(Model model) {
        var _ = model.chat("Hi", GenerationOptions.builder().maxTokens(1).build());
    }
}
