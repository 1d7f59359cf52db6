package dev.lungo.graph.plugin;

/**
 * What a registry and a serialised op know a plugin by.
 *
 * @param namespace empty for Lungo's own
 */
public record PluginId(String name, String version, String namespace) {
    @Override
    public String toString() {
        return (namespace.isEmpty() ? "" : namespace + "::") + name + " " + version;
    }
}
