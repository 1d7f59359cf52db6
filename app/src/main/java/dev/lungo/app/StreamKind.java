package dev.lungo.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What a standard stream is connected to. */
enum StreamKind {
    TERMINAL,
    /** A pipe or a socket, whose reader may leave. */
    PIPE,
    FILE;

    // The file types of stat(2).
    private static final int TYPE_MASK = 0xf000;
    private static final int FIFO = 0x1000;
    private static final int CHARACTER_DEVICE = 0x2000;
    private static final int SOCKET = 0xc000;

    /** {@link System#console()} cannot tell the streams apart, and a call to {@code isatty} is slow to link. */
    static StreamKind of(int descriptor) {
        Path path = Path.of("/dev/fd/" + descriptor);
        try {
            return switch ((Integer) Files.getAttribute(path, "unix:mode") & TYPE_MASK) {
                case FIFO, SOCKET -> PIPE;
                case CHARACTER_DEVICE -> isDataDevice(path) ? FILE : TERMINAL;
                default -> FILE;
            };
        } catch (IOException | UnsupportedOperationException e) {
            return hasConsole() ? TERMINAL : PIPE;
        }
    }

    private static boolean isDataDevice(Path path) throws IOException {
        Object device = Files.getAttribute(path, "unix:rdev");
        for (String name : List.of("null", "zero", "full", "random", "urandom")) {
            Path known = Path.of("/dev", name);
            if (Files.exists(known) && device.equals(Files.getAttribute(known, "unix:rdev"))) {
                return true;
            }
        }
        return false;
    }

    @SuppressWarnings("SystemConsoleNull") // It is null again without a terminal since Java 25.
    private static boolean hasConsole() {
        var console = System.console();
        return console != null && console.isTerminal();
    }
}
