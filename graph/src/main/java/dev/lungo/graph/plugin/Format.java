package dev.lungo.graph.plugin;

import dev.lungo.runtime.collectives.DataType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a tensor lies in memory. */
public final class Format {
    /** More may be added. */
    public enum Layout {
        // Serialised plugins store these by name, so rename none.
        /** Dense, with the last axis running fastest. */
        LINEAR,
        /** The same, but each run of the last axis is padded to a multiple of 64 bytes. */
        ALIGNED_ROWS
    }

    private final DataType type;
    private final Layout layout;

    Format(DataType type, Layout layout) {
        this.type = type;
        this.layout = layout;
    }

    public DataType type() {
        return type;
    }

    public Layout layout() {
        return layout;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Format that && type == that.type && layout == that.layout;
    }

    @Override
    public int hashCode() {
        return Objects.hash(type, layout);
    }

    @Override
    public String toString() {
        return type + " " + layout;
    }
}
