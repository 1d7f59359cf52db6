package dev.lungo.graph.plugin;

import java.util.List;

/** Makes the plugins of one identity. Offer it as a service, and {@link PluginRegistry#discover} finds it. */
public interface PluginCreator {
    /** A plugin for the runtime phase needs no build capability. */
    enum Phase {
        BUILD,
        RUNTIME
    }

    PluginId id();

    List<Field> fields();

    /**
     * @param values already checked against {@link #fields()}
     * @throws IllegalArgumentException naming a field whose value cannot be used
     */
    Plugin create(FieldValues values, Phase phase);
}
