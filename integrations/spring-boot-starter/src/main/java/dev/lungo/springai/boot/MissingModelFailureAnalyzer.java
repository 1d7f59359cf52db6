package dev.lungo.springai.boot;

import dev.lungo.springai.LungoChatModel;
import dev.lungo.springai.LungoEmbeddingModel;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.annotation.Order;

/** Names the property to set when a model is needed and there is none. Boot would only advise declaring a bean. */
@Order(0)
final class MissingModelFailureAnalyzer extends AbstractFailureAnalyzer<NoSuchBeanDefinitionException> {
    private static final Map<Class<?>, String> KINDS = Map.of(
            ChatModel.class, "chat",
            LungoChatModel.class, "chat",
            EmbeddingModel.class, "embedding",
            LungoEmbeddingModel.class, "embedding");

    private final BeanFactory beans;

    MissingModelFailureAnalyzer(BeanFactory beans) {
        this.beans = beans;
    }

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable rootFailure, NoSuchBeanDefinitionException cause) {
        Class<?> type = cause.getBeanType();
        String kind = type == null ? null : KINDS.get(type);
        if (type == null || kind == null || exists(type)) {
            return null;
        }
        return new FailureAnalysis(
                "The application needs a bean of the type %s, but there is none.".formatted(type.getSimpleName()),
                "To have Lungo run it, set %s.%s.model, and leave spring.ai.model.%s unset or set it to lungo."
                        .formatted(LungoProperties.PREFIX, kind, kind),
                cause);
    }

    /** Then a qualifier is wrong or several beans compete, which Boot explains better. */
    private boolean exists(Class<?> type) {
        return beans instanceof ListableBeanFactory listable
                && listable.getBeanNamesForType(type, true, false).length > 0;
    }
}
