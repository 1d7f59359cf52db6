package dev.lungo.graph.backend;

import static dev.lungo.graph.backend.StepLimits.PAGE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.graph.ir.Stripe;
import java.lang.foreign.MemorySegment;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Objects;

/** One packed batch. This is the door: kernels trust every id, position and page number that passed {@link #add}. */
public final class StepBuffer {
    /** Before each sequence's tokens and pages in an encoded step. */
    private static final int HEADER_WORDS = 5;

    private final StepLayout layout;
    private final MemorySegment memory;
    private final int vocabulary;
    private final Stripe stripe;
    private int tokens;
    private int sampled;
    private int sequences;
    private int pageEntries;
    private int depth;

    /** @param memory at least {@link StepLayout#bytes()} long */
    public StepBuffer(StepLayout layout, MemorySegment memory, int vocabulary) {
        this(layout, memory, vocabulary, Stripe.WHOLE);
    }

    /** Page tables then have only the stripe's pages, by their numbers on this rank, and other tokens have the slot -1. */
    public StepBuffer(StepLayout layout, MemorySegment memory, int vocabulary, Stripe stripe) {
        this.stripe = stripe;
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

    public int firstPosition(int sequence) {
        return get(layout.sequence(sequence) + StepLayout.FIRST_POSITION);
    }

    /** With this step's tokens. */
    public int length(int sequence) {
        return firstPosition(sequence) + get(layout.sequence(sequence) + StepLayout.ROW_COUNT);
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
        add(ids, first, count, pages, sampledCount, 0, Integer.MAX_VALUE);
    }

    /**
     * @param seat ignored if the program has none
     * @param secondText the position at which the second text of a pair begins
     */
    public void add(int[] ids, int first, int count, int[] pages, int sampledCount, int seat, int secondText) {
        Objects.checkFromIndexSize(first, count, ids.length);
        add(ids, first, first, count, pages, sampledCount, seat, secondText);
    }

    /** The step as words, for other ranks. It must be of whole page tables. */
    public int[] encode() {
        IntBuffer words = IntBuffer.allocate(HEADER_WORDS * sequences + tokens + pageEntries);
        for (int sequence = 0, seen = 0; sequence < sequences; sequence++) {
            long entry = layout.sequence(sequence);
            int row = get(entry + StepLayout.FIRST_ROW);
            int count = get(entry + StepLayout.ROW_COUNT);
            int first = get(entry + StepLayout.FIRST_POSITION);
            int before = seen;
            while (seen < sampled && get(layout.sampledRow(seen)) < row + count) {
                seen++;
            }
            int firstText = 0;
            while (firstText < count && get(layout.segment(row + firstText)) == 0) {
                firstText++;
            }
            words.put(first)
                    .put(count)
                    .put(seen - before)
                    .put(get(layout.seat(sequence)))
                    .put(first + firstText);
            for (int i = 0; i < count; i++) {
                words.put(get(layout.token(row + i)));
            }
            for (int i = 0; i < StepLimits.pagesFor(first + count); i++) {
                words.put(get(layout.page(get(entry + StepLayout.PAGE_TABLE) + i)));
            }
        }
        return words.array();
    }

    /** Becomes the step that was encoded, with all the checks of {@link #add}. */
    public void decode(int[] words) {
        clear();
        for (int at = 0; at < words.length; ) {
            int table = at + HEADER_WORDS + words[at + 1];
            int end = table + StepLimits.pagesFor(words[at] + words[at + 1]);
            add(
                    words,
                    at + HEADER_WORDS,
                    words[at],
                    words[at + 1],
                    Arrays.copyOfRange(words, table, end),
                    words[at + 2],
                    words[at + 3],
                    words[at + 4]);
            at = end;
        }
    }

    private void add(
            int[] ids, int firstId, int first, int count, int[] pages, int sampledCount, int seat, int secondText) {
        StepLimits limits = layout.limits();
        Objects.checkIndex(sequences, limits.sequences());
        Objects.checkIndex(count - 1, limits.tokens() - tokens);
        Objects.checkFromIndexSize(first, count, limits.context());
        Objects.checkIndex(sampledCount, count + 1);
        put(
                layout.seat(sequences),
                limits.seats().count() == 0
                        ? 0
                        : Objects.checkIndex(seat, limits.seats().count()));
        int pageCount = 0;
        for (int i = stripe.index(); i < StepLimits.pagesFor(first + count); i += stripe.count()) {
            if (Objects.checkIndex(pages[i], limits.pages()) % stripe.count() != stripe.index()) {
                throw new IllegalArgumentException("Page " + pages[i] + " is another rank's.");
            }
            put(layout.page(pageEntries + pageCount++), pages[i] / stripe.count());
        }
        for (int i = 0; i < count; i++) {
            int position = first + i;
            boolean held = position / PAGE % stripe.count() == stripe.index();
            put(layout.token(tokens + i), Objects.checkIndex(ids[firstId + i], vocabulary));
            put(layout.position(tokens + i), position);
            put(layout.segment(tokens + i), position < secondText ? 0 : 1);
            put(layout.slot(tokens + i), held ? pages[position / PAGE] / stripe.count() * PAGE + position % PAGE : -1);
        }
        for (int i = 0; i < sampledCount; i++) {
            put(layout.sampledRow(sampled + i), tokens + count - sampledCount + i);
        }
        if (limits.seats().ringPages() > 0) {
            addRing(seat, first, count, pageCount);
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

    private void addRing(int seat, int first, int count, int pageCount) {
        Seats seats = layout.limits().seats();
        for (int i = Math.max(0, pageCount - seats.ringPages()); i < pageCount; i++) {
            put(layout.ringPage(pageEntries + i), seats.page(seat, i));
        }
        for (int i = 0; i < count; i++) {
            int position = first + i;
            boolean held = get(layout.slot(tokens + i)) >= 0;
            put(
                    layout.ringSlot(tokens + i),
                    held ? seats.page(seat, position / PAGE / stripe.count()) * PAGE + position % PAGE : -1);
        }
    }

    private void publishCounts() {
        put(StepLayout.TOKEN_COUNT, tokens);
        put(StepLayout.SAMPLED_COUNT, sampled);
        put(StepLayout.SEQUENCE_COUNT, sequences);
    }

    private void put(long offset, int value) {
        memory.set(JAVA_INT, offset, value);
    }

    private int get(long offset) {
        return memory.get(JAVA_INT, offset);
    }
}
