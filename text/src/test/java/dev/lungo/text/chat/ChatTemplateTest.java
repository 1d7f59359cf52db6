package dev.lungo.text.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChatTemplateTest {
    @Test
    void tojsonKeepsKeyOrderFloatsAndUnescapedText() {
        Chat chat = Chats.chat("{'messages': [{'role': 'user'}], 'tools': [{'z':'a<b & é/中','a':[1,2.0]}]}");

        assertThat(Chats.template("{{ tools[0] | tojson }}").render(chat).text())
                .isEqualTo("{\"z\": \"a<b & é/中\", \"a\": [1, 2.0]}");
    }

    @Test
    void aRefusalWithoutWordsStillSaysWhereItCameFrom() {
        assertThatThrownBy(
                        () -> Chats.template("\n{{ raise_exception(missing) }}").render(Chats.turns("user", "A")))
                .hasMessageContainingAll("line 2", "without a message");
    }

    @Test
    void nullFieldsAreTheSameAsAbsentOnes() {
        Chat chat = Chats.chat(
                "{'messages': [{'role': 'user', 'tool_calls': null}], 'tools': null, 'chat_template_kwargs': null}");

        assertThat(Chats.template("{{ messages }} {{ tools }}").render(chat).text())
                .isEqualTo("[{'role': 'user'}] None");
    }

    @Test
    void theGenerationPromptCanBeLeftOut() {
        Chat chat = new Chat(List.of(Map.of("role", "user")), null, Map.of("n", 1, "x", 0.1f), false);

        assertThat(Chats.template("{{ add_generation_prompt }} {{ n }} {{ x }}")
                        .render(chat)
                        .text())
                .isEqualTo("False 1 0.1");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            [] => A chat must be an object
            {} => messages must be a list of objects, but is missing
            {'messages': []} => at least one message
            {'messages': ['hi']} => messages[0] must be an object, but is a string
            {'messages': [{'role': 'user'}, {'content': 'a'}]} => messages[1].role must be a string
            {'messages': [{'role': 'user', 'content': 1}]} => messages[0].content must be a string or a list
            {'messages': [{'role': 'assistant', 'tool_calls': [1]}]} => messages[0].tool_calls[0] must be an object
            {'messages': [{'role': 'user'}], 'tools': {}} => tools must be a list
            {'messages': [{'role': 'user'}], 'tools': [null]} => tools[0] must be an object
            {'messages': [{'role': 'user'}], 'chat_template_kwargs': []} => chat_template_kwargs must be an object
            {'messages': [{'role': 'user'}], 'chat_template_kwargs': {'tools': 1}} => "tools" cannot be set
            """)
    void aMalformedChatIsRefusedNamingTheField(String json, String message) {
        assertThatThrownBy(() -> Chats.chat(json))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aFailureNamesItsLineAndCause() {
        ChatTemplate template = Chats.template("{% macro m() %}\n{{ 1 }}\n{% endmacro %}\n{{ m() + messages[0].nme }}");

        assertThatThrownBy(() -> template.render(Chats.turns("user", "a")))
                .hasMessageContaining("at line 4: 'dict object' has no attribute 'nme'");
    }

    @Test
    void anUnclosedBlockIsReportedWhereItOpens() {
        assertThatThrownBy(() -> Chats.template("a\n{% if x %}\nb\nc"))
                .hasMessageContaining("line 2: this block has no 'endif'");
    }

    @Test
    void sourceDateEpochFixesTheDateInUtc() {
        ChatTemplate template =
                Chats.template("{{ strftime_now('%d %b %Y %H') }}").withClock(ChatTemplate.defaultClock("1768435200"));

        assertThat(template.render(Chats.turns("user", "a")).text()).isEqualTo("15 Jan 2026 00");
        assertThatThrownBy(() -> ChatTemplate.defaultClock("yesterday")).hasMessageContaining("SOURCE_DATE_EPOCH");
    }

    @Test
    void threadsSharingATemplateDoNotSeeEachOther() throws Exception {
        ChatTemplate template = Chats.template("{% set ns = namespace(s='') %}{% for n in range(200) %}"
                + "{% set ns.s = ns.s + messages[0].content + 'a🦉'[1] %}{% endfor %}{{ ns.s }}");
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            List<Future<String>> prompts = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                Chat chat = Chats.turns("user", "u" + i);
                prompts.add(threads.submit(() -> template.render(chat).text()));
            }
            for (int i = 0; i < prompts.size(); i++) {
                assertThat(prompts.get(i).get()).isEqualTo(("u" + i + "🦉").repeat(200));
            }
        }
    }

    @Test
    void anInterruptedCallerGetsItsPromptAndKeepsItsInterrupt() {
        Thread.currentThread().interrupt();
        String prompt = Chats.template("{{ range(50000) | sum }}")
                .render(Chats.turns("user", "a"))
                .text();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(prompt).isEqualTo("1249975000");
    }
}
