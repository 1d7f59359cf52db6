package dev.lungo.text.tokenizer;

import dev.lungo.text.PromptText;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds added tokens in text: the leftmost first, and there the longest. */
final class AddedTokenFinder {
    /** The trie takes a few dozen bytes a character; the largest published sets have under 200,000. */
    private static final int MAX_TOTAL_LENGTH = 2_000_000;

    private static final int ROOT = 0;

    /** Receives the non-empty stretches between tokens. */
    interface Gaps {
        void accept(int from, int to);
    }

    private record Match(AddedToken token, int end) {}

    private final PairTable children = new PairTable(0);
    private final List<@Nullable AddedToken> tokenAtNode = new ArrayList<>();
    private final BitSet firstCharacters = new BitSet();

    AddedTokenFinder(List<AddedToken> tokens, Normalizer spelling) {
        tokenAtNode.add(null);
        for (AddedToken token : tokens) {
            String content = spelling.apply(token.content(), true);
            if (!content.isEmpty()) {
                insert(content, token);
            }
        }
    }

    private void insert(String content, AddedToken token) {
        if (tokenAtNode.size() + content.length() > MAX_TOTAL_LENGTH) {
            throw new IllegalArgumentException(
                    "The added tokens have more than the %,d characters allowed.".formatted(MAX_TOTAL_LENGTH));
        }
        firstCharacters.set(content.charAt(0));
        int node = ROOT;
        for (int i = 0; i < content.length(); i++) {
            int child = children.get(node, content.charAt(i));
            if (child < 0) {
                child = tokenAtNode.size();
                tokenAtNode.add(null);
                children.put(node, content.charAt(i), child);
            }
            node = child;
        }
        tokenAtNode.set(node, token);
    }

    boolean isEmpty() {
        return firstCharacters.isEmpty();
    }

    /** Appends the tokens to {@code ids} and reports the text between them, all in order. */
    void scan(String text, PromptText origin, IntList ids, Gaps gaps) {
        int done = 0;
        int at = isEmpty() ? text.length() : 0;
        while (at < text.length()) {
            Match match = firstCharacters.get(text.charAt(at)) ? longestAt(text, at, origin) : null;
            if (match == null) {
                at++;
                continue;
            }
            AddedToken token = match.token();
            if (!token.singleWord() || standsAlone(text, at, match.end())) {
                int start = token.leftStrip() ? startOfSpace(text, at, done) : at;
                if (done < start) {
                    gaps.accept(done, start);
                }
                ids.add(token.id());
                done = token.rightStrip() ? endOfSpace(text, Math.max(done, match.end())) : match.end();
            }
            at = match.end();
        }
        if (done < text.length()) {
            gaps.accept(done, text.length());
        }
    }

    private @Nullable Match longestAt(String text, int start, PromptText origin) {
        Match longest = null;
        int node = ROOT;
        // A normaliser may put a space before a token's spelling, and it does not matter who wrote that.
        int firstVisible = start;
        for (int i = start; i < text.length(); i++) {
            node = children.get(node, text.charAt(i));
            if (node < 0) {
                break;
            }
            if (firstVisible == i && Characters.isWhiteSpaceOrMetaspace(text.charAt(i))) {
                firstVisible++;
            }
            AddedToken token = tokenAtNode.get(node);
            if (token != null && origin.mayHoldControlToken(firstVisible, i + 1)) {
                longest = new Match(token, i + 1);
            }
        }
        return longest;
    }

    private static boolean standsAlone(String text, int from, int to) {
        return (from == 0 || !Characters.isWordPart(text.codePointBefore(from)))
                && (to == text.length() || !Characters.isWordPart(text.codePointAt(to)));
    }

    private static int startOfSpace(String text, int end, int lowest) {
        int start = end;
        while (start > lowest && Characters.isWhiteSpace(text.charAt(start - 1))) {
            start--;
        }
        return start;
    }

    private static int endOfSpace(String text, int start) {
        int end = start;
        while (end < text.length() && Characters.isWhiteSpace(text.charAt(end))) {
            end++;
        }
        return end;
    }
}
