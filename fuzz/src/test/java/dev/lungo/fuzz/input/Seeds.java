package dev.lungo.fuzz.input;

import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the sound inputs that edits start from. */
public final class Seeds {
    private static final Path ROOT = Path.of(System.getProperty("lungo.root"));
    private static final String OWN = "fuzz/src/test/resources/seeds/";

    private Seeds() {}

    /** @param path from the repository's root */
    public static Path fixture(String path) {
        return ROOT.resolve(path);
    }

    /** Each folder within these that has the file, in a fixed order. */
    public static List<Path> foldersWith(String file, String... parents) throws IOException {
        Stream.Builder<Path> found = Stream.builder();
        for (String parent : parents) {
            try (Stream<Path> folders = Files.list(fixture(parent))) {
                folders.filter(folder -> Files.exists(folder.resolve(file)))
                        .sorted()
                        .forEach(found);
            }
        }
        return found.build().toList();
    }

    public static Path own(String name) {
        return fixture(OWN + name);
    }

    public static List<?> ownList(String name) throws IOException {
        return (List<?>) Json.read(own(name));
    }
}
