package dev.lungo.text.constraint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.lungo.text.Json;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An independent validator is the reference. */
class JsonSchemaTest {
    private static final Walks WALKS = new Walks();
    static final SchemaRegistry VALIDATORS = SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            registry -> registry.schemaRegistryConfig(
                    SchemaRegistryConfig.builder().formatAssertionsEnabled(true).build()));

    private static Term compile(Grammar grammar, String schema) {
        return JsonSchema.compile(grammar, Json.parse(schema.getBytes(UTF_8), "schema"), "the schema");
    }

    /** Each schema with a valid text that must be possible. */
    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            {} ~ {"a": [1.5e3, null, {"b": true}]}
            {"type": "object"} ~ {}
            {"type": "object", "properties": {}, "additionalProperties": false} ~ {}
            {"type": "string", "maxLength": 100000} ~ "a \\"b\\" \\u00e9 \\ud83d\\ude00 中"
            {"type": "string", "minLength": 2, "maxLength": 3} ~ "😀\\n"
            {"type": "string", "pattern": "[0-9]{2}"} ~ "no. 42 here"
            {"type": "string", "pattern": "^(ab)*$", "minLength": 3, "maxLength": 7} ~ "ababab"
            {"type": "string", "pattern": "^[\\"\\\\\\\\]+x$"} ~ "\\"\\\\x"
            {"type": "integer", "minimum": -17, "exclusiveMaximum": 230} ~ 229
            {"type": "integer", "minimum": 1e20} ~ 100000000000000000000
            {"type": "number", "exclusiveMinimum": 0, "maximum": 1} ~ 0.25
            {"type": "number", "minimum": -2.5, "maximum": -0.001} ~ -2.50
            {"type": ["boolean", "null"]} ~ null
            {"enum": ["a", "ab", 1, 12, null, {"x": [1]}]} ~ {"x": [1]}
            {"type": "string", "enum": ["a", "long", 3], "maxLength": 2} ~ "a"
            {"const": "say \\"é\\""} ~ "say \\"é\\""
            {"type": "array", "items": {"type": "boolean"}, "minItems": 2, "maxItems": 4} ~ [true,false, true]
            {"type": "array", "prefixItems": [{"const": 1}, {"type": "string"}], "items": {"type": "null"}} ~ [1, "", null]
            {"type": "object", "properties": {"a": {"const": 1}, "b": {"const": 2}, "c": {"const": 3}}, "required": ["b"]} ~ {"b": 2, "c": 3}
            {"type": "object", "properties": {"": {"const": 1}, "u": {"const": 1}}, "additionalProperties": {"const": 2}} ~ {"u": 1, "uu": 2}
            {"type": "object", "required": ["x"], "additionalProperties": {"type": "boolean"}} ~ {"x": true}
            {"type": "object", "propertyNames": {"pattern": "^[a-c]$"}, "additionalProperties": {"const": 0}} ~ {"a": 0}
            {"anyOf": [{"type": "integer", "maximum": 3}, {"type": "array", "items": {"$ref": "#"}}]} ~ [[3, []], -1]
            {"$ref": "#/$defs/n", "$defs": {"n": {"type": "object", "properties": {"next": {"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}]}}, "required": ["next"]}}} ~ {"next": {"next": null}}
            {"type": "object", "properties": {"a": {"anyOf": [{"const": 1}, {"const": 2}]}, "b": {"$ref": "#/properties/a/anyOf/1"}}, "required": ["b"]} ~ {"a": 1, "b": 2}
            {"allOf": [{"type": "integer", "minimum": 5}, {"maximum": 6}]} ~ 6
            {"oneOf": [{"type": "object", "properties": {"k": {"const": "a"}}, "required": ["k"]}, {"type": "object", "properties": {"k": {"const": "b"}}, "required": ["k"]}]} ~ {"k": "b"}
            {"type": "string", "format": "date"} ~ "2024-02-29"
            {"type": "string", "format": "date-time"} ~ "2025-12-31T23:59:59.5+01:00"
            {"type": "string", "format": "uuid"} ~ "123e4567-e89b-12d3-a456-426614174000"
            {"type": "string", "format": "uuid", "pattern": "^.{14}4.{4}[89ab]"} ~ "123e4567-e89b-42d3-a456-426614174000"
            {"format": "date", "enum": ["x", "2024-01-01"]} ~ "2024-01-01"
            {"type": "string", "format": "ipv4"} ~ "192.0.2.255"
            {"type": "string", "format": "duration"} ~ "P3DT4H"
            {"type": "string", "format": "hostname"} ~ "www.example.com"
            """)
    void everyFinishedTextIsValid(String schema, String example) {
        Grammar grammar = new Grammar();
        Term term = compile(grammar, schema);
        assertThat(Walks.accepts(grammar, term, example)).as(example).isTrue();
        Schema reference = VALIDATORS.getSchema(schema);
        assertThat(reference.validate(example, InputFormat.JSON)).isEmpty();
        for (String text : WALKS.texts(grammar, term, 60)) {
            assertThat(reference.validate(text, InputFormat.JSON)).as(text).isEmpty();
        }
    }

    @Test
    void everyIntegerWithinItsBoundsIsPossibleAndNoOther() {
        for (int least = -120; least < 130; least += 17) {
            for (int most = least; most < 130; most += 23) {
                Grammar grammar = new Grammar();
                Term term = compile(
                        grammar, "{\"type\": \"integer\", \"minimum\": %d, \"maximum\": %d}".formatted(least, most));
                assertThat(IntStream.range(-1300, 1300)
                                .filter(n -> Walks.accepts(grammar, term, Integer.toString(n)))
                                .toArray())
                        .isEqualTo(IntStream.rangeClosed(least, most).toArray());
            }
        }
    }

    @Test
    void whiteSpaceIsBounded() {
        Grammar grammar = new Grammar();
        Term term = compile(grammar, "{}");
        assertThat(grammar.after(term, "[\n" + " ".repeat(32)).isNothing()).isFalse();
        assertThat(List.of("[\n" + " ".repeat(33), "[\n\n", "[  ", " ", "1 "))
                .allMatch(text -> grammar.after(term, text).isNothing());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            {"properties": {"a": {"type": "string", "pattern": "("}}} ~ #/properties/a/pattern
            {"items": {"not": {}}} ~ #/items/not is not a supported keyword
            {"type": "array", "uniqueItems": true} ~ #/uniqueItems
            {"type": "integer", "multipleOf": 2} ~ #/multipleOf
            {"type": "text"} ~ #/type must be one of
            {"type": "string", "format": "colour"} ~ #/format
            {"type": "string", "maxLength": -1} ~ #/maxLength
            {"type": "object", "required": "a"} ~ #/required must be a list
            {"$ref": "#/$defs/absent"} ~ does not exist
            {"$ref": "http://localhost/schema"} ~ must point into this schema
            {"$ref": "#"} ~ includes itself
            {"type": "object", "properties": {"a": {"$ref": "#"}}, "required": ["a"]} ~ # has no finite value
            {"anyOf": [{"$ref": "#"}, {"type": "null"}]} ~ # refers to itself
            {"oneOf": [{"type": "integer"}, {"type": "number"}]} ~ Use anyOf
            {"type": "integer", "minimum": 0.2, "maximum": 0.8} ~ cannot be satisfied
            {"type": "string", "format": "date", "pattern": "-13-"} ~ cannot be satisfied
            {"type": "integer", "format": "int32", "minimum": 2147483648} ~ cannot be satisfied
            [] ~ must be an object
            """)
    void whatCannotBeHeldToIsRefusedWithItsPath(String schema, String words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> compile(new Grammar(), schema))
                .withMessageContaining(words);
    }

    @Test
    void aSchemaThatDoublesAtEachLevelIsRefused() {
        String branch = "{\"anyOf\": [{\"minLength\": 1}, {\"maxLength\": 9}]}";
        String schema = "{\"allOf\": [" + String.join(",", Collections.nCopies(60, branch)) + "]}";
        assertThatIllegalArgumentException()
                .isThrownBy(() -> compile(new Grammar(), schema))
                .withMessageContaining("too large");
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
    }

    @Test
    void aSchemaThatHasItsPartsReadAgainAndAgainIsRefused() {
        String uses = "\"properties\": {%s}"
                .formatted(list(10_000, i -> "\"p" + i + "\": {\"$ref\": \"#/$defs/a\", \"minLength\": 0}"));
        List<String> schemas = List.of(
                "{\"allOf\": [%s], \"anyOf\": [%s]}"
                        .formatted(list(20_000, _ -> "{\"minLength\": 0}"), list(20_000, _ -> "{}")),
                "{\"$defs\": {\"a\": {\"allOf\": [%s]}}, %s}".formatted(list(100_000, _ -> "{}"), uses),
                "{\"$defs\": {\"a\": {\"const\": \"%s\"}}, %s}".formatted("x".repeat(1 << 20), uses),
                "{\"oneOf\": [%s]}"
                        .formatted(list(300, i -> "{\"enum\": [" + list(1000, j -> "" + (1000 * i + j)) + "]}")));
        for (String schema : schemas) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> compile(new Grammar(), schema))
                    .withMessageContaining("too large");
        }
    }

    @Test
    void longTextsOfAPatternAndManyNamesInAnyScriptCanBeWalked() {
        String names =
                list(5000, i -> "\"" + Character.toString(0x4e00 + 3 * i) + Character.toString(0x4e00 + i) + "\"");
        for (String schema : List.of(
                "{\"enum\": [" + names + "]}",
                "{\"type\": \"string\", \"pattern\": \"^[A-Za-z0-9 .,]+$\", \"minLength\": 500, \"maxLength\": 520}")) {
            Grammar grammar = new Grammar();
            Schema reference = VALIDATORS.getSchema(schema);
            assertThat(WALKS.texts(grammar, compile(grammar, schema), 4))
                    .allMatch(text -> reference.validate(text, InputFormat.JSON).isEmpty());
        }
    }

    /** A list of three of the names is valid just if it keeps their order and has the required one. */
    @Test
    void optionalPropertiesKeepTheirOrderWhateverTheirNamesShare() {
        List<String> names = List.of("ab", "😀", "a", "never", "needed", "é", "abc", "");
        String properties = names.stream()
                .map(name -> "\"%s\": %s".formatted(name, !name.equals("never")))
                .collect(Collectors.joining(","));
        Grammar grammar = new Grammar();
        Term term = compile(grammar, "{\"properties\": {%s}, \"required\": [\"needed\"]}".formatted(properties));
        for (int digits = 0; digits < 8 * 8 * 8; digits++) {
            List<Integer> picks = List.of(digits / 64, digits / 8 % 8, digits % 8);
            String text = picks.stream()
                    .map(pick -> "\"%s\": 1".formatted(names.get(pick)))
                    .collect(Collectors.joining(", ", "{", "}"));
            boolean ordered = picks.get(0) < picks.get(1) && picks.get(1) < picks.get(2);
            assertThat(Walks.accepts(grammar, term, text))
                    .as(text)
                    .isEqualTo(ordered && picks.contains(4) && !picks.contains(3));
        }
        // A name that was passed cannot even be begun.
        assertThat(grammar.after(term, "{\"a\": 1, \"a").isNothing()).isTrue();
    }

    @Test
    void whereAnObjectIsNeededTheRefusalSaysSo() {
        assertThatThrownBy(() -> JsonSchema.compileObject(new Grammar(), Map.of("type", "string"), "the parameters"))
                .hasMessageContaining("an object is needed here");
    }

    @Test
    void aSchemaThatIsMerelyLargeIsAccepted() {
        String values = list(5000, i -> "\"value " + i + "\"");
        String properties = list(1000, i -> "\"p" + i + "\": {\"type\": \"string\"}");
        Grammar grammar = new Grammar();
        Term term = compile(grammar, "{\"properties\": {%s, \"e\": {\"enum\": [%s]}}}".formatted(properties, values));
        assertThat(Walks.accepts(grammar, term, "{\"p7\": \"\", \"p999\": \"\", \"e\": \"value 4999\"}"))
                .isTrue();
        assertThat(WALKS.texts(grammar, term, 4)).isNotEmpty();
    }
}
