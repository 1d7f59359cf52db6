package dev.lungo.text.tokenizer;

import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives each token its bytes whatever its neighbours are, which streaming relies on.
 *
 * @param verbatim the ids whose spelling is plain text already
 * @param respelled by id, the tokens that stand for other text than their spelling in the vocabulary
 */
record Decoder(Spelling spelling, BitSet verbatim, boolean dropsLeadingSpace, Map<Integer, String> respelled) {
    private static final List<String> CLINGING = List.of(".", "?", "!", ",", "n't", "'m", "'s", "'ve", "'re");

    Decoder(Spelling spelling, BitSet verbatim, boolean dropsLeadingSpace) {
        this(spelling, verbatim, dropsLeadingSpace, Map.of());
    }

    interface Spelling {
        byte[] bytes(String token);
    }

    /** SentencePiece's spelling, in which {@code space} stands for a space. */
    static Spelling pieces(String space, boolean byteFallback) {
        return token -> {
            int value = byteFallback ? ByteTokens.byteOf(token) : -1;
            return value >= 0
                    ? new byte[] {(byte) value}
                    : token.replace(space, " ").getBytes(StandardCharsets.UTF_8);
        };
    }

    /**
     * WordPiece's spelling, in which a space precedes each token that does not continue a word.
     *
     * @param tidies whether to leave out the space before punctuation and English contractions
     */
    static Decoder wordPieces(String continuation, boolean tidies) {
        Spelling spelling = token -> {
            String text = token.startsWith(continuation) ? token.substring(continuation.length()) : " " + token;
            if (tidies) {
                for (String clinging : CLINGING) {
                    text = text.replace(" " + clinging, clinging);
                }
            }
            return text.getBytes(StandardCharsets.UTF_8);
        };
        return new Decoder(spelling, new BitSet(), true);
    }

    /** A normalised added token stands for the text that it matched, which may begin with a space. */
    Decoder withNormalized(List<AddedToken> added, Normalizer normalizer) {
        Map<Integer, String> matched = new HashMap<>();
        for (AddedToken token : added) {
            if (token.normalized()) {
                matched.put(token.id(), normalizer.apply(token.content(), true));
            }
        }
        return new Decoder(spelling, verbatim, dropsLeadingSpace, matched);
    }

    byte[] bytes(int id, String token) {
        String text = respelled.getOrDefault(id, token);
        return verbatim.get(id) ? text.getBytes(StandardCharsets.UTF_8) : spelling.bytes(text);
    }
}
