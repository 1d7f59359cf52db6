package dev.lungo.engine;

import dev.lungo.LungoException;
import dev.lungo.graph.backend.Backend;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Collectors;

/** The back ends on the class path or module path. */
public final class Backends {
    private Backends() {}

    public static List<Backend> all() {
        // Not the context class loader: in a container or a pool, that may not see Lungo's jars.
        return ServiceLoader.load(Backend.class, Backend.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }

    public static Backend named(String device) {
        List<Backend> all = all();
        return all.stream()
                .filter(backend -> backend.device().equals(device))
                .findFirst()
                .orElseThrow(() -> new LungoException(
                        all.isEmpty()
                                ? "No back end was found. Put lungo-cpu on the class path or module path."
                                : "There is no back end for the device '%s'. Use %s."
                                        .formatted(
                                                device,
                                                all.stream()
                                                        .map(Backend::device)
                                                        .collect(Collectors.joining(" or ")))));
    }
}
