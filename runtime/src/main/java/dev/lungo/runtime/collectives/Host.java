package dev.lungo.runtime.collectives;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where this process runs. */
final class Host {
    static final long PID = ProcessHandle.current().pid();
    static final String NAME = name();

    private Host() {}

    /** InetAddress would ask a name server, which can take seconds. */
    private static String name() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException notLinux) {
            return System.getenv().getOrDefault("HOSTNAME", System.getenv().getOrDefault("COMPUTERNAME", "localhost"));
        }
    }
}
