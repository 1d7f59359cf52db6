package dev.lungo.graph.backend;

import static dev.lungo.graph.backend.StepLimits.PAGE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** One packed batch. This is the door: kernels trust every id, position and page number that passed {@link #add}. */
public final class StepBuffer {
    private final StepLayout layout;
    private final MemorySegment memory;
    private final int vocabulary;
    private int tokens;
    private int sampled;
    private int sequences;
    private int pageEntries;
    private int depth;

    /** @param memory at least {@link StepLayout#bytes()} long */
    public StepBuffer(StepLayout layout, MemorySegment memory, int vocabulary) {
        this.layout = layout;
        this.memory = memory;
        this.vocabulary = vocabulary;
        clear();
    }

    public StepLimits limits() {
        return layout.limits();
    }

    public int tokens() {
        return tokens;
    }

    public int sampled() {
        return sampled;
    }

    public int sequences() {
        return sequences;
    }

    /** The length of the longest sequence, this step's tokens included. */
    public int depth() {
        return depth;
    }

    /** How much of the memory, from its start, describes this step. */
    public long usedBytes() {
        return layout.page(pageEntries);
    }

    public void clear() {
        depth = 0;
        tokens = 0;
        sampled = 0;
        sequences = 0;
        pageEntries = 0;
        publishCounts();
    }

    /**
     * Appends the positions {@code [first, first + count)} of one sequence. A refused chunk leaves the step as it was.
     *
     * @param ids the sequence's tokens, indexed by position
     * @param pages the sequence's page table
     * @param sampledCount how many of the chunk's last rows need logits
     */
    public void add(int[] ids, int first, int count, int[] pages, int sampledCount) {
        StepLimits limits = layout.limits();
        Objects.checkIndex(sequences, limits.sequences());
        Objects.checkIndex(count - 1, limits.tokens() - tokens);
        Objects.checkFromIndexSize(first, count, Math.min(ids.length, limits.context()));
        Objects.checkIndex(sampledCount, count + 1);
        int pageCount = StepLimits.pagesFor(first + count);
        for (int i = 0; i < pageCount; i++) {
            put(layout.page(pageEntries + i), Objects.checkIndex(pages[i], limits.pages()));
        }
        for (int i = 0; i < count; i++) {
            int position = first + i;
            put(layout.token(tokens + i), Objects.checkIndex(ids[position], vocabulary));
            put(layout.position(tokens + i), position);
            put(layout.slot(tokens + i), pages[position / PAGE] * PAGE + position % PAGE);
        }
        for (int i = 0; i < sampledCount; i++) {
            put(layout.sampledRow(sampled + i), tokens + count - sampledCount + i);
        }
        long entry = layout.sequence(sequences);
        put(entry + StepLayout.FIRST_ROW, tokens);
        put(entry + StepLayout.ROW_COUNT, count);
        put(entry + StepLayout.FIRST_POSITION, first);
        put(entry + StepLayout.PAGE_TABLE, pageEntries);
        tokens += count;
        sampled += sampledCount;
        pageEntries += pageCount;
        depth = Math.max(depth, first + count);
        sequences++;
        publishCounts();
    }

    private void publishCounts() {
        put(StepLayout.TOKEN_COUNT, tokens);
        put(StepLayout.SAMPLED_COUNT, sampled);
        put(StepLayout.SEQUENCE_COUNT, sequences);
    }

    private void put(long offset, int value) {
        memory.set(JAVA_INT, offset, value);
    }
}
