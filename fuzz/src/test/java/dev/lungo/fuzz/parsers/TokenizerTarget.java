package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.ByteEdits;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.FolderEdits;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.text.Json;
import dev.lungo.text.tokenizer.Tokenizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code tokenizer.json} and its configuration, loaded and then used on some texts. */
public final class TokenizerTarget implements Target {
    static final String FIXTURES = "text/src/test/resources/tokenizers";

    private static final List<String> PATTERNS = List.of(
            "(?i:'s|'k|[dl])|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}{1,3}| ?[^\\s]++|\\s+(?!\\S)",
            "^\\d|(?<=a)\\t|[\\p{Han}&&[^a-c]]+?$",
            "(?>a|\\x{1F30A})*\\u00e9{,2}?\\x41\\z",
            "(.+)+x");

    private final ByteEdits patternEdits = new ByteEdits(Dictionary.ofClasses(Tokenizer.class, "OnigurumaSyntax"));
    private final FolderEdits edits;

    public TokenizerTarget() throws IOException {
        List<Map<String, Object>> seeds = new ArrayList<>();
        for (Path folder : Seeds.foldersWith("tokenizer.json", FIXTURES, "fixtures/retrieval")) {
            seeds.add(FolderEdits.read(folder, "tokenizer(_config)?\\.json"));
        }
        edits = new FolderEdits(
                seeds, Json.read(Seeds.own("tokenizer-hints.json")), Dictionary.ofPackages(Tokenizer.class));
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        Path file = choices.oneIn(4) ? withPattern(choices, folder) : edits.write(choices, folder);
        return TokenizerUse.ORACLE.accepts(() -> TokenizerUse.exercise(Tokenizer.fromJson(file)));
    }

    /** Patterns have a parser of their own, which edits of a whole file would seldom reach. */
    private Path withPattern(Choices choices, Path folder) throws IOException {
        String pattern = patternEdits.applyAll(choices.among(PATTERNS), choices);
        return Files.writeString(folder.resolve("tokenizer.json"), """
            {"model": {"type": "BPE", "vocab": {"a": 0, "e": 1, "ae": 2}, "merges": ["a e"]},
             "normalizer": {"type": "Replace", "pattern": {"Regex": %1$s}, "content": "ae"},
             "pre_tokenizer": {"type": "Split", "pattern": {"Regex": %1$s}, "behavior": "MergedWithNext"}}""".formatted(Json.write(pattern)));
    }
}
