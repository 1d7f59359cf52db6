package dev.lungo.runtime.executor;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Asks Linux how many threads can compute at once. The JVM's own count rounds a quota up and counts SMT siblings; with
 * spinning workers the first gets the process throttled and the second gains nothing. What is missing or unreadable
 * sets no limit.
 */
final class CpuCount {
    private static final int UNLIMITED = Integer.MAX_VALUE;
    private static final String AFFINITY = "Cpus_allowed_list:";

    private CpuCount() {}

    static int of(Path root, int jvmProcessors) {
        return Math.max(1, Math.min(jvmProcessors, Math.min(physicalCores(root), quota(root))));
    }

    private static int physicalCores(Path root) {
        for (String line : read(root.resolve("proc/self/status")).split("\n", -1)) {
            if (line.startsWith(AFFINITY)) {
                return physicalCores(root, line.substring(AFFINITY.length()).strip());
            }
        }
        return UNLIMITED;
    }

    /** The list reads like {@code 0-3,8}. Siblings name the same set of CPUs, so distinct sets are distinct cores. */
    private static int physicalCores(Path root, String allowed) {
        Set<String> cores = new HashSet<>();
        for (String range : allowed.split(",", -1)) {
            int dash = range.indexOf('-');
            long first = number(dash < 0 ? range : range.substring(0, dash));
            long last = number(range.substring(dash + 1));
            if (first < 0 || last < first || last - first > WorkerPool.MAX_THREADS) {
                return UNLIMITED;
            }
            for (long cpu = first; cpu <= last; cpu++) {
                String siblings =
                        read(root.resolve("sys/devices/system/cpu/cpu" + cpu + "/topology/thread_siblings_list"));
                cores.add(siblings.isEmpty() ? Long.toString(cpu) : siblings);
            }
        }
        return cores.size();
    }

    private static int quota(Path root) {
        Path mounts = root.resolve("sys/fs/cgroup");
        int least = UNLIMITED;
        for (String line : read(root.resolve("proc/self/cgroup")).split("\n", -1)) {
            String[] fields = line.split(":", 3); // hierarchy, controllers, path
            if (fields.length < 3) {
                continue;
            }
            if (fields[1].isEmpty()) {
                least = Math.min(least, quotaAlong(mounts, fields[2]));
            } else if (List.of(fields[1].split(",", -1)).contains("cpu")) {
                least = Math.min(least, quotaAlong(mounts.resolve(fields[1]), fields[2]));
                least = Math.min(least, quotaAlong(mounts.resolve("cpu"), fields[2]));
            }
        }
        return least;
    }

    /** Every ancestor's quota binds. In a container the mount is often the group itself, and the path is not there. */
    private static int quotaAlong(Path mount, String group) {
        int least = quotaOf(mount);
        try {
            Path folder = mount;
            for (String name : group.split("/", -1)) {
                if (name.equals("..")) {
                    break;
                }
                if (!name.isEmpty()) {
                    folder = folder.resolve(name);
                    least = Math.min(least, quotaOf(folder));
                }
            }
            return least;
        } catch (InvalidPathException nameOutsideTheLocale) {
            return least;
        }
    }

    private static int quotaOf(Path group) {
        String[] max = read(group.resolve("cpu.max")).split(" ", -1);
        boolean version2 = max.length == 2;
        long quota = number(version2 ? max[0] : read(group.resolve("cpu.cfs_quota_us")));
        long period = number(version2 ? max[1] : read(group.resolve("cpu.cfs_period_us")));
        return quota > 0 && period > 0 ? (int) Math.min(quota / period, UNLIMITED) : UNLIMITED;
    }

    private static long number(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            return "";
        }
    }
}
