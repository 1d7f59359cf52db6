package dev.lungo.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/** The memory that this process could still take, within every limit that applies to it. */
final class HostMemory {
    private HostMemory() {}

    /** @param root where {@code proc} and {@code sys} are. Empty on a system without them. */
    static OptionalLong availableBytes(Path root) {
        OptionalLong machine = field(root.resolve("proc/meminfo"), "MemAvailable:");
        if (machine.isEmpty()) {
            return machine;
        }
        long available = machine.getAsLong() << 10;
        for (String line : lines(root.resolve("proc/self/cgroup"))) {
            String[] fields = line.split(":", 3);
            boolean unified = fields.length == 3 && fields[1].isEmpty();
            if (unified || (fields.length == 3 && List.of(fields[1].split(",")).contains("memory"))) {
                // A limit may sit on any ancestor. In a container, the top of the mount is its own group.
                Path top = root.resolve(unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
                Path own = top.resolve("." + fields[2]).normalize();
                for (Path group = own.startsWith(top) ? own : top;
                        group != null && group.startsWith(top);
                        group = group.getParent()) {
                    available = Math.min(available, unified ? roomInVersion2(group) : roomInVersion1(group));
                }
            }
        }
        return OptionalLong.of(Math.max(0, available));
    }

    private static long roomInVersion2(Path group) {
        return room(group, "memory.max", "memory.current", "");
    }

    private static long roomInVersion1(Path group) {
        return room(group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
    }

    /** Cached files count as used, but give way when memory is needed. */
    private static long room(Path group, String limitFile, String usageFile, String statPrefix) {
        OptionalLong limit = field(group.resolve(limitFile), "");
        if (limit.isEmpty()) {
            return Long.MAX_VALUE;
        }
        Path stat = group.resolve("memory.stat");
        long files = field(stat, statPrefix + "active_file ").orElse(0)
                + field(stat, statPrefix + "inactive_file ").orElse(0);
        return limit.getAsLong()
                - Math.max(0, field(group.resolve(usageFile), "").orElse(0) - files);
    }

    private static OptionalLong field(Path file, String name) {
        for (String line : lines(file)) {
            if (line.startsWith(name)) {
                try {
                    return OptionalLong.of(Long.parseLong(
                            line.substring(name.length()).replace("kB", "").strip()));
                } catch (NumberFormatException unlimited) {
                    break;
                }
            }
        }
        return OptionalLong.empty();
    }

    private static List<String> lines(Path file) {
        try {
            return Files.isReadable(file) ? Files.readAllLines(file) : List.of();
        } catch (IOException e) {
            return List.of();
        }
    }
}
