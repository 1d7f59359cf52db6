package dev.lungo.graph.ir;

/** Which rows a transfer moves between ranks. A share is a rank's {@link Rows#LOCAL} rows, whose padding never moves. */
public enum Route {
    /** In a context group: every share to every rank, which gets all tokens in their order. */
    SHARES_TO_ALL,
    /** The same, but a token goes only to the rank that holds its page. */
    SHARES_TO_PAGE_HOLDERS,
    /** Every rank's row for a token to the token's share, side by side. */
    ALL_TO_SHARES,
    /** The rows whose logits are wanted, to the first rank. */
    SAMPLED_TO_FIRST,
    /** In a tensor group: every rank's rows to the first, side by side. */
    COLUMNS_TO_FIRST,
    /** The sum of every rank's rows, to all. */
    SUM;

    public boolean isInTensorGroup() {
        return this == COLUMNS_TO_FIRST || this == SUM;
    }

    public boolean joinsColumns() {
        return this == ALL_TO_SHARES || this == COLUMNS_TO_FIRST;
    }
}
