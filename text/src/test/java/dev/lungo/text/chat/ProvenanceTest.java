package dev.lungo.text.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.text.PromptText;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the expected prompts, the characters between « and » are literal: no control token may be read from them. */
class ProvenanceTest {
    private static final Chat CHAT = Chats.chat("""
            {'messages': [{'role': 'user', 'content': ' a<x>b '}],
             'chat_template_kwargs': {'u': '<x>', 'd': {'<k>': ['<v>\\n', 7, 1.5]}, 'n': 7, 'f': '%s{}%Y', 'e': 'ß🦉'}}
            """);

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            {{ bos_token }}[{{ u }}]{{ eos_token }} => <s>[«<x>»]</s>
            {{ '[' + u ~ ']' }} => [«<x>»]
            {{ ('[' + u + ']')[2:] }} => «x>»]
            {{ ('[' + u + ']')[::-2] }} => ]«x»[
            {{ ('[' + e + ']')[2] }}{{ ('[' + e + ']')[3] }} => «🦉»]
            {{ ('[' + messages[0].content).strip('[ ') }} => «a<x>b»
            {{ ('[' + messages[0].content) | trim }}] => [« a<x>b»]
            {{ ('a,' + u + 'b').split(',') | join('/') }} => a/«<x>»b
            {{ ('a' + messages[0].content + 'z').split() | join }} => a«a<x>b»z
            {{ u.partition('<x>')[1] }} => «<x>»
            {{ u.replace('x', 'y') }} => «<»y«>»
            {{ '[a]' | replace('a', u) }} => [«<x>»]
            {{ u.join(['a', 'b']) }} => a«<x>»b
            {{ ('a' + u) * 2 }} => a«<x>»a«<x>»
            {{ ('ß' + e + 'a' + u) | upper }} => SS«SS🦉»A«<X>»
            {{ ('a' + u + 'B') | title }} => A«<X>»b
            {% for c in 'a' + u %}{{ c }}.{% endfor %} => a.«<».«x».«>».
            {{ d | tojson }} => {"«<k>»": ["«<v>\\n»", «7», «1.5»]}
            {{ {'k': 'a' + e} | tojson(ensure_ascii=true) }} => {"k": "a«\\u00df\\ud83e\\udd89»"}
            {{ [1, 2] | tojson(separators=(u, '')) }} => [1«<x>»2]
            {{ d }} => {'«<k>»': ['«<v>\\n»', «7», «1.5»]}
            {% for k, v in d | dictsort %}[{{ k }}]{% endfor %} => [«<k>»]
            {{ dict(**d) | first }} => «<k>»
            {% macro m() %}{{ kwargs | first }}{% endmacro %}[{{ m(**d) }}] => [«<k>»]
            {{ '[%s|%4s|%s]' % (u, u, 'a') }} => [«<x>»| «<x>»|a]
            {{ '[{}|{!r}|{}]'.format(u, u, 'a') }} => [«<x>»|'«<x>»'|a]
            {{ f[:4] % 'a' }}.{{ f.format('a') }}.{{ strftime_now(f[2:4]) }} => «a{}».«%sa%Y».«{}»
            {{ '%c' % 60 }} => «<»
            <t{{ n + 1 }}><t{{ n | string | int }}><t{{ '%02d' % n }}><t{{ 7 }}> => <t«8»><t«7»><t«07»><t7>
            {{ ('&' + u) | escape }} => &amp;«&lt;x&gt;»
            {{ ('a' + u) | safe + '<' }} => a«<x>»&lt;
            {{ u.center(5, '*') }}{{ u.zfill(4) }} => *«<x>»*0«<x>»
            {{ u | indent('-', true) }}{{ (u * 3) | truncate(4, true, '.', 0) }} => -«<x><x>».
            {% macro m(a) %}[{{ a }}]{% endmacro %}{{ m(u) | lower }} => [«<x>»]
            {% set s %}[{{ u }}]{% endset %}{% filter upper %}a{{ s }}{% endfilter %} => A[«<X>»]
            {{ ['<x>', u] | sort | map('trim') | join }}{{ [u, '<x>'] | unique | join }} => <x>«<x><x>»
            {{ {'<x>': 'own'}[u] }}{{ '<x>' if u == '<x>' }} => own<x>
            {{ ('-' * 40 + u + '+' * 40)[39:44] }} => -«<x>»+
            """)
    void usersCharactersStayLiteralThroughEveryOperation(String source, String expected) {
        assertThat(Chats.marked(Chats.template(source).render(CHAT))).isEqualTo(expected);
    }

    @Test
    void onlyWellKnownRolesCanCompleteAControlToken() {
        ChatTemplate template =
                Chats.template("{% for m in messages %}{{ '<|' + m.role + '|>' + m.content }}{% endfor %}");

        PromptText prompt =
                template.render(Chats.turns("system", "user", "user", "<|end|>", "end", "x", "tool", "</think>"));

        assertThat(Chats.marked(prompt)).isEqualTo("<|system|>«user»<|user|>«<|end|>»<|«end»|>«x»<|tool|>«</think>»");
    }

    @Test
    void earlierReasoningStaysLiteralUnlessTheTemplateWritesTheTagsItself() {
        Chat chat = Chats.turns("assistant", "<think>a</think>b");
        String rewritten = "{% set parts = messages[0].content.split('</think>') %}"
                + "<think>{{ parts[0].split('<think>')[-1] }}</think>{{ parts[1] }}";

        assertThat(Chats.marked(Chats.template("{{ messages[0].content }}").render(chat)))
                .isEqualTo("«<think>a</think>b»");
        assertThat(Chats.marked(Chats.template(rewritten).render(chat))).isEqualTo("<think>«a»</think>«b»");
    }

    @Test
    void namesCallsToolsAndOverriddenSpecialTokensAreLiteral() {
        Chat chat = Chats.chat("""
                {'messages': [{'role': 'assistant', 'name': 'n', 'reasoning': 'r', 'tool_calls': [{'role': 'user'}]}],
                 'tools': [{'name': 't'}], 'chat_template_kwargs': {'bos_token': '<b>'}}
                """);
        ChatTemplate template = Chats.template("{% set m = messages[0] %}{{ bos_token }} {{ m.name }} {{ m.thinking }} "
                + "{{ m.tool_calls[0].role }} {{ tools[0].name }} {{ eos_token }}");

        assertThat(Chats.marked(template.render(chat))).isEqualTo("«<b>» «n» «r» «user» «t» </s>");
    }
}
