package dev.lungo.graph.backend;

/** Where each field of a {@link StepBuffer} lies, in bytes. Every field is an int. */
public record StepLayout(StepLimits limits) {
    public static final long TOKEN_COUNT = 0;
    public static final long SAMPLED_COUNT = 4;
    public static final long SEQUENCE_COUNT = 8;

    /** Offsets within a {@link #sequence}'s entry. */
    public static final long FIRST_ROW = 0;

    public static final long ROW_COUNT = 4;
    public static final long FIRST_POSITION = 8;
    /** The index, for {@link #page}, of the sequence's first page. */
    public static final long PAGE_TABLE = 12;

    private static final int HEADER_BYTES = 16;
    private static final int SEQUENCE_BYTES = 16;

    public long token(int row) {
        return column(0, row);
    }

    public long position(int row) {
        return column(1, row);
    }

    /** Where the row's keys and values go: its page times the page size, plus its place in the page. */
    public long slot(int row) {
        return column(2, row);
    }

    /** The token row behind a sampled row. */
    public long sampledRow(int index) {
        return column(3, index);
    }

    public long segment(int row) {
        return column(4, row);
    }

    /** As {@link #slot}, in its seat's ring. */
    public long ringSlot(int row) {
        return column(5, row);
    }

    public long seat(int sequence) {
        return sequence(limits.sequences()) + 4L * sequence;
    }

    /** Aligned, so that a GPU can read an entry with one load. */
    public long sequence(int index) {
        return Math.ceilDiv(column(6, 0), SEQUENCE_BYTES) * SEQUENCE_BYTES + (long) index * SEQUENCE_BYTES;
    }

    public long page(int index) {
        return seat(limits.sequences()) + 4L * index;
    }

    /** As {@link #page}, in a ring. Only a sequence's latest pages have one. */
    public long ringPage(int index) {
        return page(mostPageEntries()) + 4L * index;
    }

    public long bytes() {
        return ringPage(limits.seats().ringPages() > 0 ? mostPageEntries() : 0);
    }

    private int mostPageEntries() {
        return limits.sequences() * StepLimits.pagesFor(limits.context());
    }

    private long column(int column, int row) {
        return HEADER_BYTES + 4L * (column * limits.tokens() + row);
    }
}
