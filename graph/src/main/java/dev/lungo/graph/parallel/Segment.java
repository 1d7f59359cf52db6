package dev.lungo.graph.parallel;

import dev.lungo.graph.plugin.Invocation;

/**
 * Tokens that CpSplit divides on their own. Of C ranks, rank r takes chunk r, and in a zigzag also chunk 2C-1-r.
 *
 * @param start among the step's tokens
 * @param offset its first row in every share
 * @param shareRows of a share, for all segments together
 */
public record Segment(int start, int length, int offset, int shareRows, int ranks, boolean zigzag) {
    /** Writes one segment's part of CpSplit's outputs, wherever they lie. */
    public interface Splitter {
        void split(Invocation call, Segment segment, int rank);
    }

    /** What a segment of this length takes of each share. */
    static int slots(int length, int ranks, boolean zigzag) {
        return zigzag ? 2 * Math.ceilDiv(length, 2 * ranks) : Math.ceilDiv(length, ranks);
    }

    public int slots() {
        return slots(length, ranks, zigzag);
    }

    public int chunkTokens() {
        return zigzag ? slots() / 2 : slots();
    }

    /** Its slots on a rank that are not padding. */
    public int tokensOf(int rank) {
        return inChunk(rank) + (zigzag ? inChunk(2 * ranks - 1 - rank) : 0);
    }

    private int inChunk(int chunk) {
        return Math.clamp(length - (long) chunk * chunkTokens(), 0, chunkTokens());
    }
}
