package dev.lungo.engine.schedule;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.backend.StepLimits;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The full pages whose state is known, by the tokens that lead to them. A page that no request uses stays until its
 * room is needed. Tokens are compared in full, so two prefixes can never be mistaken for each other.
 */
final class PrefixTree {
    static final class Node {
        final int page;

        final @Nullable Node parent;
        private final int[] tokens;
        private final Map<int[], Node> children = new TreeMap<>(Arrays::compare);
        private int users;

        private Node(@Nullable Node parent, int[] tokens, int page) {
            this.parent = parent;
            this.tokens = tokens;
            this.page = page;
        }
    }

    private final Node root = new Node(null, new int[0], -1);
    /** Longest unused first. Requests leave from their last page back, so a page comes before its parent. */
    private final SequencedSet<Node> unused = new LinkedHashSet<>();

    private final int[] probe = new int[StepLimits.PAGE];

    private final int[] unusedByStripe;

    PrefixTree(int stripes) {
        unusedByStripe = new int[stripes];
    }

    int unusedPages(int stripe) {
        return unusedByStripe[stripe];
    }

    int unusedPages() {
        return unused.size();
    }

    /** The page that continues {@code parent}, or begins a text if that is null, with the tokens from this index on. */
    @Nullable
    Node find(@Nullable Node parent, int[] tokens, int from) {
        System.arraycopy(tokens, from, probe, 0, probe.length);
        return (parent == null ? root : parent).children.get(probe);
    }

    /** Its caller is its first user. */
    Node add(@Nullable Node parent, int[] tokens, int from, int page) {
        Node above = parent == null ? root : parent;
        Node node = new Node(above, Arrays.copyOfRange(tokens, from, from + StepLimits.PAGE), page);
        above.children.put(node.tokens, node);
        node.users = 1;
        return node;
    }

    void use(Node node) {
        node.users++;
        unusedByStripe[node.page % unusedByStripe.length] -= unused.remove(node) ? 1 : 0;
    }

    /** Ends one use of each page of a prefix. */
    void leave(@Nullable Node last) {
        for (Node node = last; node != null && node.parent != null; node = node.parent) {
            if (--node.users == 0) {
                unused.add(node);
                unusedByStripe[node.page % unusedByStripe.length]++;
            }
        }
    }

    /** Forgets the page that has been unused for longest. */
    Node evict() {
        Node node = unused.removeFirst();
        unusedByStripe[node.page % unusedByStripe.length]--;
        requireNonNull(node.parent).children.remove(node.tokens);
        return node;
    }
}
