package dev.lungo.cuda.cudnn;

/** A tensor of the attention graph that has an address. */
enum Operand {
    QUERIES,
    KEYS,
    VALUES,
    OUTPUT,
    KEY_PAGES,
    VALUE_PAGES,
    QUERY_COUNT,
    KEY_COUNT,
    SCALE,
    /** The score of what lies beyond the lengths. */
    PADDING_SCORE,
    /** The score of a key that comes after the query. */
    FUTURE_SCORE;

    /** Tensors without an address are numbered from here. */
    static final long FIRST_VIRTUAL_ID = 100;

    @SuppressWarnings("EnumOrdinal") // Kept plans have the order of the operands in their key.
    long id() {
        return ordinal() + 1L;
    }
}
