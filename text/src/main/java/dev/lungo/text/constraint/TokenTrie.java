package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Tokens by their code points, laid out in the order of a depth-first walk. Immutable. */
final class TokenTrie {
    record Entry(int token, int[] codePoints) {}

    // By node: its code point, how many lie above it, and the next node that is not below it.
    private final int[] codePoint;
    private final int[] depth;
    private final int[] skip;
    /** A node's tokens are those from its own index here to the next node's. Two may share a spelling. */
    private final int[] firstToken;

    private final int[] tokens;
    private final int height;

    TokenTrie(List<Entry> unsorted) {
        List<Entry> entries = new ArrayList<>(unsorted);
        entries.sort((a, b) -> Arrays.compare(a.codePoints(), b.codePoints()));
        int[] shared = new int[entries.size()];
        int nodes = 0;
        for (int i = 0; i < shared.length; i++) {
            int[] own = entries.get(i).codePoints();
            int differs = i == 0 ? 0 : Arrays.mismatch(entries.get(i - 1).codePoints(), own);
            shared[i] = differs < 0 ? own.length : differs;
            nodes += own.length - shared[i];
        }
        codePoint = new int[nodes];
        depth = new int[nodes];
        skip = new int[nodes];
        firstToken = new int[nodes + 1];
        tokens = entries.stream().mapToInt(Entry::token).toArray();
        height = entries.stream()
                .mapToInt(entry -> entry.codePoints().length)
                .max()
                .orElse(0);

        int node = 0;
        for (int i = 0; i < shared.length; i++) {
            int[] own = entries.get(i).codePoints();
            for (int at = shared[i]; at < own.length; at++) {
                codePoint[node] = own[at];
                depth[node] = at;
                firstToken[node++] = i;
            }
        }
        firstToken[nodes] = tokens.length;
        for (int i = nodes - 1; i >= 0; i--) {
            int next = i + 1;
            while (next < nodes && depth[next] > depth[i]) {
                next = skip[next];
            }
            skip[i] = next;
        }
    }

    /** Adds the tokens that can begin a text of the term. */
    void collect(Grammar grammar, Term term, BitSet allowed) {
        Term[] reached = new Term[height + 1];
        reached[0] = term;
        for (int node = 0; node < codePoint.length; ) {
            Term next = grammar.step(reached[depth[node]], codePoint[node]);
            if (next.isNothing()) {
                node = skip[node];
                continue;
            }
            reached[depth[node] + 1] = next;
            for (int i = firstToken[node]; i < firstToken[node + 1]; i++) {
                allowed.set(tokens[i]);
            }
            node++;
        }
    }
}
