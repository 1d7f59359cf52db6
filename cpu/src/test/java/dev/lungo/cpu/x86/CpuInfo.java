package dev.lungo.cpu.x86;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Linux says of the first processor. On other systems every field is empty. */
public final class CpuInfo {
    private static final List<String> LINES = read();

    private CpuInfo() {}

    public static List<String> flags() {
        return List.of(field("flags").split(" "));
    }

    static String field(String name) {
        return LINES.stream()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts[0].strip().equals(name))
                .findFirst()
                .map(parts -> parts[1].strip())
                .orElse("");
    }

    private static List<String> read() {
        Path report = Path.of("/proc/cpuinfo");
        try {
            return Files.exists(report) ? Files.readAllLines(report) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
