package dev.lungo.graph.plugin;

/** @param namespace empty for Lungo's own */
public record PluginId(String name, String version, String namespace) {
    @Override
    public String toString() {
        return (namespace.isEmpty() ? "" : namespace + "::") + name + " " + version;
    }
}
