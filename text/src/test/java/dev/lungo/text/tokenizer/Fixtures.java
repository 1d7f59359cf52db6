package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The tokenizers and reference answers that {@code tools/make_tokenizer_fixtures.py} writes. */
public final class Fixtures {
    private static final Path ROOT = Path.of(System.getProperty("lungo.root"), "text/src/test/resources/tokenizers");

    public record Case(String text, int[] ids, String decoded) {}

    private Fixtures() {}

    public static List<String> names() throws IOException {
        try (Stream<Path> entries = Files.list(ROOT)) {
            return entries.filter(Files::isDirectory)
                    .map(folder -> folder.getFileName().toString())
                    .sorted()
                    .toList();
        }
    }

    public static Tokenizer load(String name) throws IOException {
        Path json = ROOT.resolve(name).resolve("tokenizer.json");
        return Files.exists(json) ? Tokenizer.fromJson(json) : Tokenizer.fromVocabulary(scored(name));
    }

    public static List<Case> cases(String name) throws IOException {
        List<?> texts = (List<?>) Json.read(ROOT.resolve("texts.json"));
        List<?> answers = read(name, "expected.json").list("cases");
        List<Case> cases = new ArrayList<>();
        for (int i = 0; i < texts.size(); i++) {
            if (answers.get(i) != null) {
                Section answer = Section.of(name, answers.get(i));
                String text = (String) texts.get(i);
                cases.add(new Case(text, ints(answer.list("ids")), answer.string("decoded", text)));
            }
        }
        assertThat(cases).hasSizeGreaterThan(50);
        return cases;
    }

    static Section read(String name, String file) throws IOException {
        return Section.of(name, Json.read(ROOT.resolve(name).resolve(file)));
    }

    static int[] ints(List<?> numbers) {
        return numbers.stream().mapToInt(number -> ((Number) number).intValue()).toArray();
    }

    private static Vocabulary scored(String name) throws IOException {
        Section file = read(name, "vocabulary.json");
        List<String> tokens =
                file.list("tokens").stream().map(String.class::cast).toList();
        float[] scores = new float[tokens.size()];
        for (int id = 0; id < scores.length; id++) {
            scores[id] = ((Number) file.list("scores").get(id)).floatValue();
        }
        int[] types = ints(file.list("types"));
        Boolean prefix = file.flag("addSpacePrefix", true) ? null : false;
        return new Vocabulary("llama", null, tokens, scores, types, List.of(), -1, -1, -1, null, null, prefix);
    }

    /** A {@code tokenizer.json} as a converter would put it in a GGUF file. */
    static Vocabulary converted(String name, String model, String preTokenizer) throws IOException {
        Section file = read(name, "tokenizer.json");
        String[] tokens = new String[((Number) read(name, "expected.json").get("size")).intValue()];
        int[] types = new int[tokens.length];
        Arrays.fill(types, 1);
        Section bpe = file.section("model");
        bpe.section("vocab").members().forEach((token, id) -> tokens[((Number) id).intValue()] = (String) token);
        for (Section token : file.sections("added_tokens")) {
            int id = ((Number) token.get("id")).intValue();
            tokens[id] = token.string("content");
            types[id] = token.flag("special", false) ? 3 : 4;
        }
        List<String> merges = bpe.list("merges").stream()
                .map(pair -> ((List<?>) pair).getFirst() + " " + ((List<?>) pair).getLast())
                .toList();
        return new Vocabulary(model, preTokenizer, List.of(tokens), null, types, merges, 1, 2, 0, null, null, null);
    }
}
