package dev.lungo.fuzz.parsers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.text.Json;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Term;
import dev.lungo.text.constraint.TokenIndex;
import dev.lungo.text.constraint.TokenMasks;
import dev.lungo.text.tokenizer.Tokenizer;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Writes a text under a constraint, as a model that picks at random would. */
final class Walk {
    private static final int MAX_TOKENS = 40;

    private final Tokenizer tokenizer = Tokenizer.fromJson(Seeds.fixture("fixtures/models/llama/tokenizer.json"));
    private final TokenIndex index = new TokenIndex(tokenizer);
    private final int end = tokenizer.idOf("<|im_end|>");
    private final int[] closers = tokenizer.encodeLiteral("\" } ] ,");

    Walk() throws IOException {}

    /** Empty if it did not end in time. */
    Optional<String> through(Grammar grammar, Term term, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        TokenMasks.Cursor cursor = new TokenMasks(index, grammar, term, Set.of(end), Set.of()).start();
        IntStream.Builder written = IntStream.builder();
        for (int i = 0; i < MAX_TOKENS; i++) {
            BitSet allowed = allowed(cursor);
            int any = random.nextInt(tokenizer.size());
            Oracle.require(cursor.allows(any) == allowed.get(any), "A mask and the test of one token disagree.");
            int closer = closers[random.nextInt(closers.length)];
            int token = allowed.get(closer)
                    ? closer
                    : allowed.stream()
                            .skip(random.nextInt(allowed.cardinality()))
                            .findFirst()
                            .orElseThrow();
            if (token == end) {
                return Optional.of(tokenizer.decode(written.build().toArray()));
            }
            cursor.accept(token);
            written.add(token);
        }
        return Optional.empty();
    }

    /** This vocabulary has every byte, so an empty mask is the grammar's fault. */
    private static BitSet allowed(TokenMasks.Cursor cursor) {
        try {
            return cursor.allowed();
        } catch (IllegalArgumentException e) {
            Oracle.require(
                    !String.valueOf(e.getMessage()).contains("has no token for"), "A reply was led into a dead end.");
            throw e;
        }
    }

    static void requireJson(String text) {
        try {
            var _ = Json.parse(text.getBytes(UTF_8), "What was written");
        } catch (IllegalArgumentException e) {
            throw new AssertionError("This should be JSON: " + text, e);
        }
    }
}
