package dev.lungo.graph.plugin;

import java.util.Optional;

/** An op with given attributes. An instance that implements {@link PluginBuild} or {@link PluginRuntime} has that capability. */
public interface Plugin {
    /** That of its creator. */
    PluginId id();

    /** An independent instance with the same identity and attributes. One without state may give itself. */
    Plugin copy();

    default Optional<PluginBuild> buildCapability() {
        return this instanceof PluginBuild build ? Optional.of(build) : Optional.empty();
    }

    default Optional<PluginRuntime> runtimeCapability() {
        return this instanceof PluginRuntime runtime ? Optional.of(runtime) : Optional.empty();
    }
}
