package dev.lungo.graph.plugin;

import dev.lungo.runtime.collectives.DataType;

/** How a tensor lies in memory. */
public record Format(DataType type, Layout layout) {
    /** More may be added. */
    public enum Layout {
        /** Dense, with the last axis running fastest. */
        LINEAR,
        /** The same, but each run of the last axis is padded to a multiple of 64 bytes. */
        ALIGNED_ROWS
    }
}
