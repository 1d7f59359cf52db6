package dev.lungo.text.constraint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;
import dev.lungo.text.chat.ChatTemplate;
import dev.lungo.text.reply.Dialect;
import dev.lungo.text.reply.ReplyForm;
import dev.lungo.text.reply.ReplyParser;
import dev.lungo.text.reply.Wishes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the masks let a model write, the parser makes arguments of it that an independent validator accepts. */
class CallArgumentsTest {
    private static final Walks WALKS = new Walks(
            "</parameter>", "\n</parameter>", "\n</param", "</function>", "<|\"|>", "<|\"", ":", ">", "<|end|>", "\n");

    /** Each with just enough of a template to be recognised. */
    enum Family {
        XML("<tool_call><function=lungo_probe><parameter=probe>"),
        GEMMA("<|tool_call>call:lungo_probe{probe:1}"),
        HARMONY("<|channel|><|message|><|end|>");

        private final String sign;

        Family(String sign) {
            this.sign = sign;
        }

        ReplyForm form(String schema) {
            String source = "{{ tools | tojson }}" + sign;
            Chat chat = Chat.fromJson(parse("{\"messages\": [{\"role\": \"user\"}], \"tools\": []}"));
            Wishes wishes = new Wishes(Map.of("f", parse(schema)), Wishes.Calls.REQUIRED, false, null, true);
            return new Dialect(ChatTemplate.parse(source, Map.of()), source)
                    .turn(chat, wishes)
                    .form();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'properties': {}}",
                "{}",
                "{'properties': {'b': {'type': 'string'}, 'a': {'type': 'integer', 'minimum': 3}, 'é \\'': {'type': 'boolean'}}, 'required': ['b']}",
                "{'properties': {'s': {'type': 'string', 'minLength': 2, 'maxLength': 4}, 't': {'pattern': '^[<\\\\n\\'a]{2}$'}}, 'required': ['s', 't']}",
                "{'properties': {'e': {'enum': ['3', 'null', 4, '', '\\n', '<', 'a\\\\b\\'😀', {'k': ['v']}]}}, 'required': ['e']}",
                "{'properties': {'u': {'anyOf': [{'type': 'string', 'maxLength': 3}, {'type': 'integer', 'maximum': 5}, {'type': 'null'}]}}, 'required': ['u']}",
                "{'properties': {'l': {'type': 'array', 'maxItems': 2, 'items': {'properties': {'d': {'format': 'date'}, 's': {'type': 'string'}}}}}, 'required': ['l']}",
                "{'properties': {'next': {'$ref': '#'}, 'n': {'type': 'number'}}}",
                "{'properties': {'a': {'const': 'x'}}, 'additionalProperties': {'type': 'boolean'}}",
                "{'propertyNames': {'pattern': '^[a-c]$'}, 'additionalProperties': {'type': ['string', 'array'], 'maxLength': 5}}"
            })
    void everyFinishedCallIsValid(String written) {
        String schema = written.replace('\'', '"');
        Schema reference = JsonSchemaTest.VALIDATORS.getSchema(schema);
        for (Family family : Family.values()) {
            Grammar grammar = new Grammar();
            ReplyForm form = family.form(schema);
            for (String text : WALKS.texts(grammar, form.compile(grammar), 30)) {
                String arguments = arguments(form, text);
                assertThat(parse(arguments)).as(text).isInstanceOf(Map.class);
                assertThat(reference.validate(arguments, InputFormat.JSON))
                        .as(text)
                        .isEmpty();
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            {"type": "string"} ~ ¶ a¶"b"\\</p>😀¶¶ ~ " a\\n\\"b\\"\\\\</p>😀\\n"
            {"type": "string"} ~ ¶ ~ ""
            {"type": "string"} ~ None ~ "None"
            {"type": "boolean"} ~ ¶True¶ ~ true
            {"type": ["string", "null"]} ~ None ~ null
            {"type": ["string", "integer"]} ~ 7 ~ 7
            {"type": ["string", "integer"]} ~ 007 ~ "007"
            {"type": ["string", "integer"], "maximum": 5} ~ 7 ~ "7"
            {} ~ [1, ~ "[1,"
            {"type": "array"} ~ ¶[¶"<b>", 1¶]¶ ~ [¶"<b>", 1¶]
            """)
    void aValueBetweenTagsIsTypedByItsSchema(String schema, String value, String expected) {
        String call = "<tool_call><function=f><parameter=v>" + value.replace('¶', '\n')
                + "</parameter></function></tool_call>";
        assertThat(allowedArguments(Family.XML, "{\"properties\": {\"v\": " + schema + "}}", call))
                .isEqualTo("{\"v\": " + expected.replace('¶', '\n') + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            {"properties": {"b": {}, "A": {}}} ~ {A:[1,'x, "y":}'],b:{c d:null}} ~ {"A":[1,"x, \\"y\\":}"],"b":{"c d":null}}
            {} ~ {'a:b':'<|', c: true} ~ {"a:b":"<|", "c": true}
            """)
    void gemmasArgumentsBecomeJson(String schema, String written, String expected) {
        String call = "<|tool_call>call:f" + written.replace("'", "<|\"|>") + "<tool_call|>";
        assertThat(allowedArguments(Family.GEMMA, schema, call)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            XML ~ {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]} ~ #/anyOf
            XML ~ {"properties": {"a>b": {}}} ~ #/properties/a>b
            XML ~ {"properties": {"a": {"const": "</parameter>"}}} ~ #/properties/a/const
            XML ~ {"properties": {"a": {"uniqueItems": true}}} ~ #/properties/a/uniqueItems
            GEMMA ~ {"properties": {"a": {"required": ["b:c"]}}} ~ #/properties/a/required
            GEMMA ~ {"properties": {"a": {"enum": ["<|\\"|>"]}}} ~ #/properties/a/enum
            """)
    void whatASyntaxCannotHoldIsRefusedWithItsPath(Family family, String schema, String path) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> family.form(schema).compile(new Grammar()))
                .withMessageContainingAll("the tool f", path);
    }

    private static String allowedArguments(Family family, String schema, String call) {
        Grammar grammar = new Grammar();
        ReplyForm form = family.form(schema);
        assertThat(Walks.accepts(grammar, form.compile(grammar), call)).as(call).isTrue();
        return arguments(form, call);
    }

    private static String arguments(ReplyForm form, String reply) {
        List<String> names = new ArrayList<>();
        StringBuilder arguments = new StringBuilder();
        ReplyParser parser = form.parser(new ReplyParser.Sink() {
            @Override
            public void reasoning(CharSequence text) {}

            @Override
            public void text(CharSequence text) {
                assertThat(text).as(reply).isEmpty();
            }

            @Override
            public void call(String name) {
                names.add(name);
            }

            @Override
            public void arguments(CharSequence text) {
                arguments.append(text);
            }
        });
        parser.accept(reply);
        parser.finish();
        assertThat(names).as(reply).containsExactly("f");
        assertThat(parser.isOutsideCalls()).as(reply).isTrue();
        return arguments.toString();
    }

    private static Object parse(String json) {
        return requireNonNull(Json.parse(json.getBytes(UTF_8), json));
    }
}
