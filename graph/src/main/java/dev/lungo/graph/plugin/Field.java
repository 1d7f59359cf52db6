package dev.lungo.graph.plugin;

/**
 * An attribute that a creator takes.
 *
 * @param count how many values it has, or {@link #ANY_COUNT}. A text is one value
 */
public record Field(String name, Type type, int count, boolean required) {
    public static final int ANY_COUNT = -1;

    /** More may be added. */
    public enum Type {
        // Serialised plugins store these by name, so rename none.
        INT32,
        INT64,
        FLOAT32,
        TEXT
    }
}
