package dev.lungo.graph.ir;

/** How a text's rows become one. */
public enum Pooling {
    MEAN,
    FIRST,
    LAST
}
