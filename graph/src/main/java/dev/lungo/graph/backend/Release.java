package dev.lungo.graph.backend;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** This build of Lungo. */
public final class Release {
    private Release() {}

    /** From a resource, which reads the same on the class path and on the module path. */
    public static String version() {
        try (InputStream text = requireNonNull(Release.class.getResourceAsStream("version.txt"))) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
