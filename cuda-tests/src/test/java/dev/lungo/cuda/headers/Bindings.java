package dev.lungo.cuda.headers;

import dev.lungo.cuda.link.NativeFunction;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds the bindings among the back end's classes, so that a new library's are checked without being listed. */
final class Bindings {
    private Bindings() {}

    /** Every enum of functions, and every class whose name ends in Header. */
    static List<Class<?>> all() throws IOException, URISyntaxException, ClassNotFoundException {
        Path location = Path.of(NativeFunction.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        if (Files.isDirectory(location)) {
            return below(location);
        }
        try (FileSystem jar = FileSystems.newFileSystem(location)) {
            return below(jar.getPath("/"));
        }
    }

    private static List<Class<?>> below(Path root) throws IOException, ClassNotFoundException {
        List<Class<?>> bindings = new ArrayList<>();
        try (Stream<Path> files = Files.walk(root.resolve("dev"))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                String name = root.relativize(file).toString().replace('/', '.');
                if (name.endsWith(".class")) {
                    Class<?> type =
                            Class.forName(name.replaceFirst("\\.class$", ""), false, Bindings.class.getClassLoader());
                    if (type.getSimpleName().endsWith("Header")
                            || (type.isEnum() && NativeFunction.class.isAssignableFrom(type))) {
                        bindings.add(type);
                    }
                }
            }
        }
        return bindings;
    }
}
