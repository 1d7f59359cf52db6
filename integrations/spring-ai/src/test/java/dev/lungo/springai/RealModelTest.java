package dev.lungo.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.Lungo;
import dev.lungo.Model;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;

class RealModelTest {
    record Person(String name, int age) {}

    @Test
    void smolLm2AnswersAndFillsARecord() {
        try (Model model = Lungo.load("HuggingFaceTB/SmolLM2-135M-Instruct")) {
            ChatClient client = ChatClient.create(LungoChatModel.builder(model).build());

            Iterable<String> answer = client
                    .prompt("What is the capital of France?")
                    .options(LungoChatOptions.builder().maxTokens(12).generation(g -> g.seed(1)))
                    .stream()
                    .content()
                    .toIterable();
            Person ada = client.prompt("Ada is 36. Give her name and age as JSON.")
                    .call()
                    .entity(Person.class, spec -> spec.useProviderStructuredOutput());

            assertThat(String.join("", answer)).contains("Paris");
            assertThat(ada).isEqualTo(new Person("Ada", 36));
        }
    }
}
