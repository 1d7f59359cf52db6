package dev.lungo.runtime.profiler;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a program has said about itself, for the head of its traces. */
final class Labels {
    private final Map<String, Object> metadata = new LinkedHashMap<>();
    private final Map<String, Object> versions =
            new TreeMap<>(Map.of("java", Runtime.version().toString()));
    private Map<String, Object> distributedInfo = distributedInfo("none", 0, 1, List.of());

    synchronized void putMetadata(String key, Object value) {
        metadata.put(Arguments.shorten(key), Arguments.copy(value));
    }

    synchronized void putVersion(String component, String version) {
        versions.put(Arguments.shorten(component), Arguments.shorten(version));
    }

    synchronized void setRank(String backend, int rank, int worldSize, List<? extends Map<String, ?>> groups) {
        if (rank < 0 || rank >= worldSize) {
            throw new IllegalArgumentException("There is no rank " + rank + " in a world of " + worldSize + ".");
        }
        distributedInfo = distributedInfo(backend, rank, worldSize, groups);
    }

    synchronized void endCapture() {
        metadata.clear();
    }

    /** The rank comes first, since some readers take the first that they find in the text. */
    synchronized void addTo(Map<String, Object> head) {
        head.put("distributedInfo", distributedInfo);
        head.put("versions", new TreeMap<>(versions));
        head.put("metadata", new LinkedHashMap<>(metadata));
    }

    private static Map<String, Object> distributedInfo(
            String backend, int rank, int worldSize, List<? extends Map<String, ?>> groups) {
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("backend", backend);
        info.put("rank", rank);
        info.put("world_size", worldSize);
        info.put("pg_count", groups.size());
        info.put("pg_config", Arguments.copy(groups));
        return info;
    }
}
