package dev.lungo.text.constraint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.text.tokenizer.Tokenizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * A vocabulary, arranged for making masks. Nearly all tokens are plain: they can neither end a string nor begin a
 * marker. Within a free string or free text those are allowed without a look at each. Thread-safe.
 */
public final class TokenIndex {
    final Tokenizer tokenizer;
    final TokenTrie plain;
    final TokenTrie others;
    /** The tokens that begin or end within a character. */
    final int[] fragments;

    /** In code points, and 0 for a token that is not plain. */
    private final int[] plainLength;

    private final int longestPlain;
    private final Map<Integer, BitSet> plainByRoom = new ConcurrentHashMap<>();

    public TokenIndex(Tokenizer tokenizer) {
        this.tokenizer = tokenizer;
        plainLength = new int[tokenizer.size()];
        List<TokenTrie.Entry> plainEntries = new ArrayList<>();
        List<TokenTrie.Entry> otherEntries = new ArrayList<>();
        IntStream.Builder broken = IntStream.builder();
        for (int token = 0; token < plainLength.length; token++) {
            byte[] bytes = tokenizer.bytes(token);
            if (tokenizer.isSpecial(token) || bytes.length == 0) {
                continue;
            }
            String text = new String(bytes, UTF_8);
            int[] codePoints = text.codePoints().toArray();
            if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
                broken.add(token);
            } else if (Arrays.stream(codePoints).allMatch(TokenIndex::isPlain)) {
                plainEntries.add(new TokenTrie.Entry(token, codePoints));
                plainLength[token] = codePoints.length;
            } else {
                otherEntries.add(new TokenTrie.Entry(token, codePoints));
            }
        }
        plain = new TokenTrie(plainEntries);
        others = new TokenTrie(otherEntries);
        fragments = broken.build().toArray();
        longestPlain = Arrays.stream(plainLength).max().orElse(0);
    }

    static boolean isPlain(int c) {
        return c >= ' ' && c != '"' && c != '\\' && c != '<' && c != '[';
    }

    /** The plain tokens of at most this many code points. The caller must not change the set. */
    BitSet plainUpTo(int room) {
        return plainByRoom.computeIfAbsent(Math.min(room, longestPlain), most -> {
            BitSet tokens = new BitSet(plainLength.length);
            for (int token = 0; token < plainLength.length; token++) {
                tokens.set(token, plainLength[token] > 0 && plainLength[token] <= most);
            }
            return tokens;
        });
    }
}
