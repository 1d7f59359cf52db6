package dev.lungo.cuda.testing;

import dev.lungo.cuda.link.LibrarySearch;
import java.nio.file.Path;

/** The GPU that tests use: the stand-in, or the machine's own under {@code -Dlungo.test.gpu=real}. */
public final class TestGpu {
    private static final String PROPERTY = "lungo.test.gpu";

    private TestGpu() {}

    public static boolean isStandIn() {
        String choice = System.getProperty(PROPERTY, "stand-in");
        return switch (choice) {
            case "stand-in" -> true;
            case "real" -> false;
            default ->
                throw new IllegalArgumentException(PROPERTY + " is " + choice + ", but must be real or stand-in.");
        };
    }

    public static LibrarySearch libraries() {
        return isStandIn() ? StandIn.libraries() : LibrarySearch.here();
    }

    /** Shared by every run in this folder: a kernel's file is named after its source and its compiler. */
    public static Path kernelCache() {
        return Path.of(
                System.getProperty("lungo.root"),
                "cuda-tests",
                "target",
                isStandIn() ? "stand-in-kernels" : "gpu-kernels");
    }

    /** Makes the device "cuda" mean this GPU, for the rest of the JVM's life. */
    public static void install() {
        if (isStandIn()) {
            System.setProperty(LibrarySearch.PROPERTY, StandIn.folder().toString());
        }
    }
}
