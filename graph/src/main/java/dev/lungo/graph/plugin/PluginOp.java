package dev.lungo.graph.plugin;

import java.util.List;
import java.util.Optional;

/** A plugin with its formats and tactic chosen. Immutable; each thread that runs it takes a context. */
public final class PluginOp {
    final Plugin plugin;
    final Wiring wiring;

    PluginOp(Plugin plugin, Wiring wiring) {
        this.plugin = plugin;
        this.wiring = wiring;
        var _ = Hooks.runtime(plugin);
    }

    public PluginId id() {
        return plugin.id();
    }

    public int tactic() {
        return wiring.tactic();
    }

    /** In their chosen formats, at their largest. */
    public List<Descriptor> largestInputs() {
        return wiring.inputs(wiring.most());
    }

    public List<Descriptor> largestOutputs() {
        return wiring.largestOutputs();
    }

    public long workspaceBytes() {
        return wiring.workspaceBytes();
    }

    public Optional<String> metadata() {
        return plugin.buildCapability().flatMap(PluginBuild::metadata);
    }

    public PluginContext newContext() {
        return Hooks.call(id(), "attached", () -> new PluginContext(this));
    }

    /** For {@link PluginRegistry#load}, which needs no building or timing. */
    public byte[] serialise() {
        return Hooks.call(id(), "serialised", () -> PluginFile.write(this));
    }
}
