package dev.lungo.text.constraint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.text.tokenizer.Fixtures;
import dev.lungo.text.tokenizer.Tokenizer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Writes random texts under a grammar, as a model without preferences would. */
final class Walks {
    private static final int MAX_TOKENS = 400;

    private final Tokenizer tokenizer;
    private final TokenIndex index;
    private final List<String> phrases;

    /** @param phrases ASCII markers that chance would never spell, and that a walk tries to now and then */
    Walks(String... phrases) {
        this.phrases = List.of(phrases);
        try {
            tokenizer = Fixtures.load("llama3");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        index = new TokenIndex(tokenizer);
    }

    static boolean accepts(Grammar grammar, Term term, String text) {
        return grammar.after(term, text).mayEnd;
    }

    /** The walks that ended. At each step the whole mask must agree with asking about each token. */
    List<String> texts(Grammar grammar, Term term, int walks) {
        int end = IntStream.range(0, tokenizer.size())
                .filter(tokenizer::isSpecial)
                .findFirst()
                .orElseThrow();
        TokenMasks masks = new TokenMasks(index, grammar, term, Set.of(end), Set.of());
        List<String> texts = new ArrayList<>();
        for (int seed = 0; seed < walks; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            TokenMasks.Cursor cursor = masks.start();
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            Deque<Integer> phrase = new ArrayDeque<>();
            for (int step = 0; step < MAX_TOKENS; step++) {
                BitSet allowed = cursor.allowed();
                for (int token = 0; seed < 3 && token < tokenizer.size(); token++) {
                    if (allowed.get(token) != cursor.allows(token)) {
                        throw new AssertionError(
                                "The mask is wrong for token " + token + " after " + text.toString(UTF_8));
                    }
                }
                int token = allowed.get(end) && random.nextInt(4) == 0 ? end : pick(allowed, phrase, random);
                if (token == end) {
                    texts.add(text.toString(UTF_8));
                    assertThat(texts.getLast().getBytes(UTF_8))
                            .as("well-formed UTF-8")
                            .isEqualTo(text.toByteArray());
                    break;
                }
                cursor.accept(token);
                text.writeBytes(tokenizer.bytes(token));
            }
        }
        assertThat(texts).as("walks that ended").hasSizeGreaterThan(walks / 4);
        return texts;
    }

    private int pick(BitSet allowed, Deque<Integer> phrase, SplittableRandom random) {
        if (phrase.isEmpty() && !phrases.isEmpty() && random.nextInt(3) == 0) {
            phrases.get(random.nextInt(phrases.size()))
                    .chars()
                    .forEach(c -> phrase.add(tokenizer.encode(Character.toString(c), false)[0]));
        }
        if (!phrase.isEmpty() && allowed.get(phrase.getFirst())) {
            return phrase.removeFirst();
        }
        phrase.clear();
        return pick(allowed, random);
    }

    /** Punctuation is favoured, or strings would hardly ever end or hold an escape. */
    private int pick(BitSet allowed, SplittableRandom random) {
        int[] favoured = allowed.stream()
                .filter(token -> tokenizer.bytes(token).length == 1
                        && "\"\\u}],".indexOf(tokenizer.bytes(token)[0]) >= 0)
                .toArray();
        int[] tokens = favoured.length > 0 && random.nextInt(3) == 0
                ? favoured
                : allowed.stream().toArray();
        return tokens[random.nextInt(tokens.length)];
    }
}
