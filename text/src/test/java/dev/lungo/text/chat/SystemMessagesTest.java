package dev.lungo.text.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.text.template.TemplateException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SystemMessagesTest {
    private static final String TURN = "[{{ m.role }}:{{ m.content }}]";
    private static final String ANY_ROLE = "{% for m in messages %}" + TURN + "{% endfor %}";
    private static final String RAISES =
            "{% for m in messages %}{% if m.role in ['system', 'developer'] and not loop.first %}"
                    + "{{ raise_exception('System comes first.') }}{% endif %}" + TURN + "{% endfor %}";
    private static final String DROPS = "{% for m in messages if m.role != 'developer' %}"
            + "{% if m.role != 'system' or loop.first %}" + TURN + "{% endif %}{% endfor %}";

    private static String generate(String source, Chat chat) {
        return Chats.template(source).renderForGeneration(chat).text();
    }

    @ParameterizedTest
    @ValueSource(strings = {RAISES, DROPS})
    void severalSystemMessagesBecomeOneLeadingTurnWhereOnlyOneIsAllowed(String source) {
        // The second instruction also occurs in the user's text, which must not hide its loss.
        Chat chat = Chats.turns("system", "A", "user", "B", "system", "B", "system", "");

        assertThat(Chats.marked(Chats.template(source).renderForGeneration(chat)))
                .isEqualTo("[system:«A\n\nB»][user:«B»]");
    }

    @ParameterizedTest
    @ValueSource(strings = {RAISES, DROPS, ANY_ROLE})
    void developerMessagesJoinTheSystemTurn(String source) {
        assertThat(generate(source, Chats.turns("system", "A", "developer", "B", "user", "q")))
                .isEqualTo("[system:A\n\nB][user:q]");
    }

    @Test
    void aLoneDeveloperMessageKeepsItsRoleOnlyWhereTheTemplateRendersIt() {
        Chat chat = Chats.turns("developer", "A", "user", "q");

        assertThat(generate(RAISES, chat)).isEqualTo("[developer:A][user:q]");
        assertThat(generate(DROPS, chat)).isEqualTo("[system:A][user:q]");
        assertThat(generate(ANY_ROLE, chat)).isEqualTo("[system:A][user:q]");
    }

    @Test
    void aTemplateThatRendersEverySystemMessageGetsThemInPlace() {
        Chat chat = Chats.turns("system", " a ", "user", "q", "system", "b");

        assertThat(generate("{% for m in messages %}[{{ m.content | trim | upper }}]{% endfor %}", chat))
                .isEqualTo("[A][Q][B]");
    }

    @Test
    void aLateSystemMessageIsNeverLostSilently() {
        Chat chat = Chats.turns("user", "q", "system", "A");

        assertThat(generate(DROPS, chat)).isEqualTo("[system:A][user:q]");
        assertThatThrownBy(() -> generate(RAISES, chat)).hasMessage("System comes first.");
    }

    @Test
    void textPartsMergeIntoAStringAndOtherPartsAreKept() {
        String json = "{'messages': [{'role': 'system', 'content': 'A'}, {'role': 'system', 'content': [%s]}]}";

        assertThat(generate(RAISES, Chats.chat(json.formatted("{'type': 'text', 'text': 'B'}"))))
                .isEqualTo("[system:A\n\nB]");
        assertThat(generate(RAISES, Chats.chat(json.formatted("{'type': 'image'}"))))
                .isEqualTo(
                        "[system:[{'type': 'text', 'text': 'A'}, {'type': 'text', 'text': '\\n\\n'}, {'type': 'image'}]]");
    }

    @Test
    void plainRenderingNeverMerges() {
        Chat chat = Chats.turns("system", "A", "system", "B");

        assertThat(Chats.template(DROPS).render(chat).text()).isEqualTo("[system:A]");
        assertThatThrownBy(() -> Chats.template(RAISES).render(chat)).hasMessage("System comes first.");
    }

    @Test
    void anyOtherErrorKeepsTheTemplatesWords() {
        assertThatThrownBy(() -> generate(
                        "{{ raise_exception('No tools, no reply.') }}", Chats.turns("system", "A", "system", "B")))
                .isInstanceOf(TemplateException.class)
                .hasMessage("No tools, no reply.");
    }
}
