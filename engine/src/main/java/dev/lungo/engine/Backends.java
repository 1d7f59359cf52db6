package dev.lungo.engine;

import dev.lungo.LungoException;
import dev.lungo.graph.backend.Backend;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The back ends on the class path or module path. */
public final class Backends {
    private Backends() {}

    public static List<Backend> all() {
        return lazily().toList();
    }

    /**
     * @param device as {@link dev.lungo.LoadOptions#device()} gives it
     * @throws LungoException if it cannot be used here
     */
    public static Backend usable(String device) {
        String[] parts = device.split(":", 2);
        return Failures.translate(() -> {
            Backend backend =
                    parts.length == 1 ? named(device) : named(parts[0]).numbered(Integer.parseInt(parts[1]));
            backend.requireUsable();
            return backend;
        });
    }

    private static Backend named(String name) {
        return lazily().filter(backend -> backend.device().equals(name))
                .findFirst()
                .orElseThrow(() -> new LungoException(
                        ("There is no back end for the device %1$s. Put lungo-%1$s on the class path or module path."
                                        + " A merged jar must join the files in META-INF/services, and jlink needs --bind-services.")
                                .formatted(name)));
    }

    /** By name, which puts the CPU's first: a search for it creates no other. */
    private static Stream<Backend> lazily() {
        // Not the context class loader: in a container or a pool, that may not see Lungo's jars.
        return ServiceLoader.load(Backend.class, Backend.class.getClassLoader()).stream()
                .sorted(Comparator.comparing(provider -> provider.type().getName()))
                .map(ServiceLoader.Provider::get);
    }
}
