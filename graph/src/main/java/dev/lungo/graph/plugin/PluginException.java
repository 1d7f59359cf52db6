package dev.lungo.graph.plugin;

/** A plugin cannot be found, made, built, loaded or run. The message names it. */
public final class PluginException extends RuntimeException {
    public PluginException(String message) {
        super(message);
    }

    public PluginException(String message, Throwable cause) {
        super(message, cause);
    }
}
