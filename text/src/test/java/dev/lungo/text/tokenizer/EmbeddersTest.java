package dev.lungo.text.tokenizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.lungo.text.tokenizer.Vocabulary.Normalization;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tokenizers of BERT and XLM-RoBERTa. {@link ReferenceAnswersTest} runs the common texts through them too. */
class EmbeddersTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "bert",
                "bert-cased",
                "word-edges",
                "config-bert",
                "config-bert-defaults",
                "xlm-roberta",
                "unigram-spaces",
                "unigram-stripped",
                "config-xlm-roberta"
            })
    void idsAndFramesEqualTheReferences(String name) throws IOException {
        assertMatches(Fixtures.load(name), name);
    }

    @Test
    void aGgufWordPieceVocabularyAnswersAsItsSourceDoes() throws IOException {
        assertMatches(bert(Normalization.UNSTATED), "bert");
        assertMatches(bert(new Normalization(null, false, null, null, null)), "bert-cased");
    }

    @Test
    void aGgufUnigramVocabularyAnswersAsItsSourceDoes() throws IOException {
        assertMatches(t5(true, charsMap()), "xlm-roberta");
        assertMatches(t5(false, charsMap()), "unigram-spaces");
    }

    @Test
    void withoutATemplateAPairIsJoined() throws IOException {
        Tokenizer tokenizer = Fixtures.load("gpt2");
        Tokenizer.Framed pair = tokenizer.frame(new int[] {7, 8}, new int[] {9});
        assertThat(pair.ids()).containsExactly(7, 8, 9);
        assertThat(pair.segments()).containsExactly(0, 0, 1);
        assertThat(tokenizer.framingTokens(true)).isZero();
    }

    @Test
    void literalTextYieldsNoControlToken() throws IOException {
        for (Tokenizer tokenizer : all()) {
            int[] ids = tokenizer.encodeLiteral("<s>a</s> ＜s＞ <pad><mask> [CLS]a [SEP]");
            assertThat(Arrays.stream(ids).filter(tokenizer::isSpecial).mapToObj(tokenizer::token))
                    .isSubsetOf("<unk>", "[UNK]");
        }
        Tokenizer tokenizer = Fixtures.load("xlm-roberta");
        assertThat(tokenizer.decode(tokenizer.encodeLiteral("<s>a</s>"))).isEqualTo("<s>a</s>");
    }

    @Test
    @Tag("long")
    void longRunsTakeNoQuadraticTime() throws IOException {
        for (Tokenizer tokenizer : all()) {
            for (String unit : List.of("a", " ", "1", "\n", "İ", "🇩", "क्", Character.toString(0x301))) {
                long start = System.nanoTime();
                tokenizer.encodeLiteral(unit.repeat(200_000));
                assertThat(Duration.ofNanos(System.nanoTime() - start)).as(unit).isLessThan(Duration.ofSeconds(10));
            }
        }
    }

    @Test
    void aCharsMapCutOffAnywhereIsRefused() throws IOException {
        byte[] whole = charsMap();
        for (int length = 0; length < whole.length; length++) {
            byte[] part = Arrays.copyOf(whole, length);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> new CharsMap(part))
                    .withMessageContaining("precompiled_charsmap is damaged");
        }
    }

    @Test
    void aCharsMapWithAWrongByteIsRefusedOrWorks() throws IOException {
        byte[] whole = charsMap();
        for (int seed = 0; seed < 5000; seed++) {
            Random random = new Random(seed);
            byte[] damaged = whole.clone();
            damaged[seed % whole.length] = (byte) random.nextInt();
            Normalizer normalizer;
            try {
                normalizer = new PrecompiledNormalizer(damaged);
            } catch (IllegalArgumentException e) {
                assertThat(e).as("seed %d", seed).hasMessageContaining("is damaged");
                continue;
            }
            assertThat(normalizer.apply("ﬁａ²＜＞ é\r\n中😀", true))
                    .as("seed %d", seed)
                    .isNotNull();
        }
    }

    @Test
    void aGgufVocabularyThatLacksAPartIsRefusedByName() {
        assertThatIllegalArgumentException().isThrownBy(() -> bare("bert")).withMessageContaining("unknown_token_id");
        assertThatIllegalArgumentException().isThrownBy(() -> bare("t5")).withMessageContaining("scores has 0");
    }

    private static Tokenizer bare(String model) {
        return Tokenizer.fromVocabulary(
                new Vocabulary(model, null, List.of("▁a"), null, null, List.of(), -1, -1, -1, null, null, null));
    }

    private static List<Tokenizer> all() throws IOException {
        return List.of(
                Fixtures.load("bert"),
                Fixtures.load("xlm-roberta"),
                bert(Normalization.UNSTATED),
                t5(false, charsMap()));
    }

    private static void assertMatches(Tokenizer tokenizer, String name) throws IOException {
        ReferenceAnswersTest.assertMatches(tokenizer, name);
        Section more = Fixtures.read(name, "more.json");
        more.section("ids")
                .members()
                .forEach((text, ids) -> assertThat(tokenizer.encode((String) text, false))
                        .as("%s", text)
                        .isEqualTo(Fixtures.ints((List<?>) ids)));
        int[] first = tokenizer.encodeLiteral("Hello");
        int[] second = tokenizer.encodeLiteral("the world");
        assertThat(tokenizer.frame(first).segments())
                .isEqualTo(Fixtures.ints(more.list("helloSegments")))
                .hasSize(first.length + tokenizer.framingTokens(false));
        Tokenizer.Framed pair = tokenizer.frame(first, second);
        assertThat(pair.ids())
                .isEqualTo(Fixtures.ints(more.list("pairIds")))
                .hasSize(first.length + second.length + tokenizer.framingTokens(true));
        assertThat(pair.segments()).isEqualTo(Fixtures.ints(more.list("pairSegments")));
    }

    /** Both fixtures start with five control tokens. */
    private static int[] types(int size) {
        int[] types = new int[size];
        Arrays.setAll(types, id -> id < 5 ? 3 : 1);
        return types;
    }

    private static Tokenizer bert(Normalization normalization) throws IOException {
        Tokenizer source = Fixtures.load("bert");
        String[] tokens = new String[source.size()];
        Arrays.setAll(tokens, id -> {
            String token = source.token(id);
            return source.isSpecial(id) ? token : token.startsWith("##") ? token.substring(2) : "▁" + token;
        });
        return Tokenizer.fromVocabulary(new Vocabulary(
                "bert",
                null,
                List.of(tokens),
                null,
                types(tokens.length),
                List.of(),
                2,
                -1,
                1,
                null,
                null,
                null,
                3,
                normalization));
    }

    private static Tokenizer t5(boolean mergesSpaces, byte[] charsMap) throws IOException {
        List<?> entries =
                Fixtures.read("xlm-roberta", "tokenizer.json").section("model").list("vocab");
        String[] tokens = new String[entries.size()];
        float[] scores = new float[tokens.length];
        for (int id = 0; id < tokens.length; id++) {
            List<?> entry = (List<?>) entries.get(id);
            tokens[id] = (String) entry.getFirst();
            scores[id] = ((Number) entry.getLast()).floatValue();
        }
        Normalization normalization = new Normalization(null, null, null, mergesSpaces, charsMap);
        return Tokenizer.fromVocabulary(new Vocabulary(
                "t5",
                null,
                List.of(tokens),
                scores,
                types(tokens.length),
                List.of(),
                0,
                2,
                3,
                true,
                true,
                true,
                2,
                normalization));
    }

    private static byte[] charsMap() throws IOException {
        Section normalizer = Fixtures.read("xlm-roberta", "tokenizer.json").section("normalizer");
        return Base64.getDecoder()
                .decode(normalizer.sections("normalizers").getFirst().string("precompiled_charsmap"));
    }
}
