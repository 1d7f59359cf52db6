package dev.lungo.graph.plugin;

/** A plugin cannot be found, made, built, loaded or run. The message names it. */
public final class PluginException extends RuntimeException {
    PluginException(String message) {
        super(message);
    }

    PluginException(String message, Throwable cause) {
        super(message, cause);
    }
}
