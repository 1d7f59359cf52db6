package dev.lungo.graph.plugin;

import dev.lungo.runtime.collectives.DataType;
import java.util.List;
import java.util.Optional;

/** What a plugin says before it runs. A method refuses what it cannot do with an {@link IllegalArgumentException}. */
public interface PluginBuild {
    /** One for each output. */
    List<DataType> outputTypes(List<DataType> inputTypes);

    /** @param inputShapes {@link Dim#input} for each axis of each input */
    List<List<Dim>> outputShapes(List<List<Dim>> inputShapes);

    /**
     * Whether the last of these formats can follow the others. Positions count the inputs, and then the outputs.
     */
    default boolean supportsFormat(List<Format> upToPosition) {
        return upToPosition.getLast().layout() == Format.Layout.LINEAR;
    }

    /** The most combinations of formats that are timed. */
    default int formatLimit() {
        return 100;
    }

    /** Comes once for each combination, before the two methods below, and again for the one that was chosen. */
    default void configure(List<Port> inputs, List<Port> outputs) {}

    /** Enough for every shape up to the largest. */
    default long workspaceBytes(List<Port> inputs, List<Port> outputs) {
        return 0;
    }

    /** Distinct, and none of them 0, which stands for the default of a plugin that has none. */
    default List<Integer> tactics() {
        return List.of();
    }

    /** Tells apart the attributes that matter for speed. Without it, a choice is timed at every build. */
    default Optional<String> timingCacheId() {
        return Optional.empty();
    }

    /** A description for people. */
    default Optional<String> metadata() {
        return Optional.empty();
    }
}
