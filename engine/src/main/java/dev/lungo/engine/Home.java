package dev.lungo.engine;

import java.nio.file.Path;
import java.util.Map;

/** Where Lungo keeps its own files between runs. */
public final class Home {
    private Home() {}

    /** The store that is used unless another is named. */
    public static Path planStore() {
        return folder().resolve("plans.txt");
    }

    public static Path flightRecorders() {
        return folder().resolve("flights");
    }

    static Path kernelCache() {
        return folder().resolve("kernels");
    }

    private static Path folder() {
        return folder(System.getenv(), System.getProperty("user.home"));
    }

    static Path folder(Map<String, String> environment, String userHome) {
        String own = environment.getOrDefault("LUNGO_HOME", "").strip();
        String caches = environment.getOrDefault("XDG_CACHE_HOME", "").strip();
        String name = own.isEmpty() ? (caches.isEmpty() ? "~/.cache" : caches) + "/lungo" : own;
        String home = environment.getOrDefault("HOME", "").strip();
        // No shell expands a tilde that comes from quotes or from a service's settings.
        return name.equals("~") || name.startsWith("~/")
                ? Path.of(home.isEmpty() ? userHome : home, name.substring(1))
                : Path.of(name);
    }
}
