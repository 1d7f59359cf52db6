package dev.lungo.springai.boot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.diagnostics.FailureAnalysis;

class MissingModelFailureAnalyzerTest {
    private final DefaultListableBeanFactory beans = new DefaultListableBeanFactory();

    private FailureAnalysis analyzeMissing(Class<?> type) {
        return new MissingModelFailureAnalyzer(beans).analyze(new NoSuchBeanDefinitionException(type));
    }

    @Test
    void aMissingModelNamesItsProperty() {
        assertThat(analyzeMissing(ChatModel.class).getAction()).contains("spring.ai.lungo.chat.model");
        assertThat(analyzeMissing(EmbeddingModel.class).getAction()).contains("spring.ai.lungo.embedding.model");
    }

    @Test
    void otherFailuresAreLeftToBoot() {
        beans.registerSingleton("own", (ChatModel) _ -> new ChatResponse(List.of()));

        assertThat(analyzeMissing(ChatModel.class)).isNull();
        assertThat(analyzeMissing(String.class)).isNull();
    }
}
