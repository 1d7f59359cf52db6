package dev.lungo.runtime.collectives;

/**
 * Ranks' values are combined in the order of the ranks, so that every rank and every run gets the same bits. More may be
 * added.
 */
public enum ReduceOp {
    // Flight recorders store these by position, so new ones go last.
    SUM,
    PRODUCT,
    MIN,
    MAX
}
