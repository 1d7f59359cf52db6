package dev.lungo.graph.plugin;

import java.util.function.Supplier;

/** Calls a plugin's code, so that whatever it throws names the plugin. */
final class Hooks {
    private Hooks() {}

    /** @param attempt such as "built" */
    static <T> T call(PluginId id, String attempt, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw failure(id, attempt, e);
        }
    }

    static PluginException failure(PluginId id, String attempt, RuntimeException cause) {
        String reason = cause instanceof IllegalArgumentException || cause instanceof PluginException
                ? cause.getMessage()
                : cause.toString();
        return new PluginException("The plugin %s cannot be %s. %s".formatted(id, attempt, reason), cause);
    }

    static PluginRuntime runtime(Plugin plugin) {
        return plugin.runtimeCapability()
                .orElseThrow(() -> new IllegalArgumentException("It lacks the runtime capability."));
    }
}
