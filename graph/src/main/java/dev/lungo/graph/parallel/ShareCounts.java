package dev.lungo.graph.parallel;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** How much of the steps so far each rank of a context group has had. Any thread may read. */
public final class ShareCounts {
    private final AtomicLongArray tokens;
    private final AtomicLong padding = new AtomicLong();

    public ShareCounts(int ranks) {
        tokens = new AtomicLongArray(ranks);
    }

    public void add(int rank, int ownTokens, int rows) {
        tokens.addAndGet(rank, ownTokens);
        padding.addAndGet((long) rows - ownTokens);
    }

    public List<Long> tokens() {
        return IntStream.range(0, tokens.length()).mapToObj(tokens::get).toList();
    }

    /** Rows that held no token, on all ranks together. */
    public long padding() {
        return padding.get();
    }
}
