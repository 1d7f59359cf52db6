package dev.lungo.examples.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each runs in a JVM of its own, whose whole output is matched, so these also show that the library is quiet. */
class ExamplesTest {
    private static final String SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct";

    @Test
    void theChatAnswersTwiceAndReusesItsPrefix() throws Exception {
        assertThat(ChildJvm.run(List.of(), Chat.class, SMALL))
                .matches(
                        "(?s)The capital.*Paris.*\\[0 tokens were cached]\n.*Rome.*\\[[1-9]\\d* tokens were cached]\n");
    }

    @Test
    void theRecordIsFilled() throws Exception {
        assertThat(ChildJvm.run(List.of(), TypedReply.class, SMALL)).isEqualTo("Person[name=Ada, age=36]\n");
    }

    @Test
    void theAgentCallsItsToolAndShowsTheModelTheResult() throws Exception {
        assertThat(ChildJvm.run(List.of(), Agent.class, SMALL))
                .startsWith("Looking up the weather in Paris\n")
                .containsIgnoringCase("sunny");
    }

    /** Long for its download. The small model only echoes the result. */
    @Test
    @Tag("long")
    void theAgentsOwnModelAnswersInASentence() throws Exception {
        assertThat(ChildJvm.run(List.of(), Agent.class))
                .matches("Looking up the weather in Paris\n[^<]*Paris[^<]*[Ss]unny[^<]*");
    }

    @Test
    void theBestDocumentComesFirst() throws Exception {
        assertThat(ChildJvm.run(List.of(), Retrieval.class))
                .startsWith("The sky is blue because")
                .hasLineCount(3)
                .doesNotContain("Sourdough", "garbage");
    }
}
