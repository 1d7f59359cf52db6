package dev.lungo.graph.ir;

/** The symbols that count a tensor's rows. A step gives each its value. */
public enum Rows {
    /** Every token of the step. */
    TOKENS,
    /** This rank's share of them, with padding. */
    LOCAL,
    /** The tokens whose logits are wanted. */
    SAMPLED
}
