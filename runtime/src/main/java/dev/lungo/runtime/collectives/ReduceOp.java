package dev.lungo.runtime.collectives;

/**
 * Ranks' values are combined in the order of the ranks, so that every rank and every run gets the same bits. More may be
 * added.
 */
public enum ReduceOp {
    // Flight recorders store these by position and their dumps by name: rename none, and add new ones last.
    SUM,
    PRODUCT,
    MIN,
    MAX
}
