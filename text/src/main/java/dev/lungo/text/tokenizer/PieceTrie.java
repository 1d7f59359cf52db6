package dev.lungo.text.tokenizer;

import java.util.function.IntPredicate;

/** A vocabulary's tokens by prefix, so that one walk finds all that start at a place in a text. */
final class PieceTrie {
    static final int ROOT = 0;

    /** Bounds the work at each position of a text. SentencePiece allows no longer piece either. */
    private static final int MAX_PIECE_LENGTH = 512;

    /** A node takes a few dozen bytes; XLM-RoBERTa's 250,000 pieces need under a million. */
    private static final int MAX_NODES = 4_000_000;

    private final PairTable children;
    private final IntList idAtNode = new IntList();

    /** @param isPiece whether text may be spelled with an id */
    PieceTrie(TokenTable tokens, IntPredicate isPiece) {
        children = new PairTable(tokens.size());
        idAtNode.add(-1);
        for (int id = 0; id < tokens.size(); id++) {
            if (isPiece.test(id)) {
                insert(tokens.token(id), id);
            }
        }
    }

    private void insert(String piece, int id) {
        if (piece.length() > MAX_PIECE_LENGTH) {
            throw new IllegalArgumentException("Token %d has %,d characters, but at most %,d are allowed."
                    .formatted(id, piece.length(), MAX_PIECE_LENGTH));
        }
        if (idAtNode.size() + piece.length() > MAX_NODES) {
            throw new IllegalArgumentException(
                    "The tokens have more than the %,d distinct prefixes allowed.".formatted(MAX_NODES));
        }
        int node = ROOT;
        for (int i = 0; i < piece.length(); i++) {
            int child = child(node, piece.charAt(i));
            if (child < 0) {
                child = idAtNode.size();
                idAtNode.add(-1);
                children.put(node, piece.charAt(i), child);
            }
            node = child;
        }
        idAtNode.set(node, id);
    }

    /** The node one character further, or -1. */
    int child(int node, char next) {
        return children.get(node, next);
    }

    /** The node that a prefix leads to, or -1. */
    int nodeOf(String prefix) {
        int node = ROOT;
        for (int i = 0; i < prefix.length() && node >= 0; i++) {
            node = child(node, prefix.charAt(i));
        }
        return node;
    }

    /** The token that ends at a node, or -1. */
    int id(int node) {
        return idAtNode.get(node);
    }
}
