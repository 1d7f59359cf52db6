package dev.lungo.engine;

import java.nio.file.Path;
import java.util.Optional;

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
        return variable("LUNGO_HOME")
                .orElseGet(() -> variable("XDG_CACHE_HOME")
                        .orElse(Path.of(System.getProperty("user.home"), ".cache"))
                        .resolve("lungo"));
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isBlank())
                .map(Path::of);
    }
}
