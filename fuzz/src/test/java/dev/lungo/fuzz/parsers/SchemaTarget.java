package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.ByteEdits;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.fuzz.input.TreeEdits;
import dev.lungo.text.Json;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.text.constraint.Regex;
import dev.lungo.text.constraint.Term;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A JSON schema or a pattern, compiled and then followed token by token. */
public final class SchemaTarget implements Target {
    private static final Oracle ORACLE = new Oracle(IllegalArgumentException.class);
    private static final List<String> PATTERN_WORDS = List.of(
            "(",
            ")",
            "(?:",
            "[",
            "]",
            "[^",
            "-",
            "|",
            "*",
            "+",
            "?",
            ".",
            "^",
            "$",
            "{2}",
            "{0,9}",
            "{3,}",
            "{0}",
            "\\d",
            "\\W",
            "\\s",
            "\\p{L}",
            "\\P{Lu}",
            "\\u{10FFFF}",
            "\\ud83c",
            "\\x00",
            "[]",
            "[^]",
            "()");

    private final List<?> schemas = Seeds.ownList("schemas.json");
    private final List<?> patterns = Seeds.ownList("patterns.json");
    private final TreeEdits schemaEdits = new TreeEdits(
            schemas,
            Stream.concat(
                            Dictionary.ofPackages(JsonSchema.class).stream(),
                            patterns.stream().map(String::valueOf))
                    .toList());
    private final ByteEdits patternEdits = new ByteEdits(PATTERN_WORDS);
    private final Walk walk = new Walk();

    public SchemaTarget() throws IOException {}

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        int seed = choices.below(256);
        Grammar grammar = new Grammar();
        if (choices.oneIn(4)) {
            String pattern = patternEdits.applyAll((String) choices.among(patterns), choices);
            Files.writeString(folder.resolve("pattern.txt"), pattern);
            return ORACLE.accepts(() -> {
                Term term = Regex.whole(grammar, pattern);
                // The engine refuses a pattern that no text matches.
                if (!term.isNothing()) {
                    var _ = walk.through(grammar, term, seed);
                }
            });
        }
        byte[] json = schemaEdits.editedJson(choices.among(schemas), choices);
        Files.write(folder.resolve("schema.json"), json);
        return ORACLE.accepts(() -> {
            Object schema = Json.parse(json, "The schema");
            ORACLE.accepts(() -> JsonSchema.compileMembers(new Grammar(), schema, "the schema"));
            walk.through(grammar, JsonSchema.compile(grammar, schema, "the schema"), seed)
                    .ifPresent(Walk::requireJson);
        });
    }
}
