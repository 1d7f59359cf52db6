package dev.lungo.app.trace;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a trace is of, and what its profiler had to say. */
final class Overview {
    static final String KEY = "trace";
    private static final int MAX_LINES = 20;

    private final Path file;
    private long slices;
    private long startNanos = Long.MAX_VALUE;
    private long endNanos = Long.MIN_VALUE;

    Overview(Path file) {
        this.file = file;
    }

    void add(Event slice, Event.Kind kind) {
        slices++;
        if (kind != Event.Kind.OTHER) {
            startNanos = Math.min(startNanos, slice.startNanos());
            endNanos = Math.max(endNanos, slice.endNanos());
        }
    }

    Table table(Map<String, Object> head, DeviceLimits limits) {
        Table table = new Table(KEY, "Trace")
                .column("topic", "Topic", Table.Unit.NAME)
                .column("finding", "Finding", Table.Unit.TEXT);
        table.add("File", file.toString());
        table.add(
                "Length",
                String.format(
                        Locale.ROOT,
                        "%,.1f ms, %,d slices",
                        endNanos < startNanos ? 0 : Table.millis(endNanos - startNanos),
                        slices));
        if (head.get("ranks") instanceof List<?> ranks) {
            table.add("Ranks", ranks.size() + ", merged");
        } else if (head.get("distributedInfo") instanceof Map<?, ?> world
                && world.get("world_size") instanceof Number size
                && size.longValue() > 1) {
            table.add("Rank", world.get("rank") + " of " + size);
        }
        addPairs(table, "Versions", head.get("versions"));
        addPairs(table, "Metadata", head.get("metadata"));
        limits.findings().stream().limit(MAX_LINES).forEach(finding -> table.add("Device", finding));
        addPairs(table, "Counters", head.get("counters"));
        if (head.get("log") instanceof Map<?, ?> log && log.get("WARNING") instanceof List<?> warnings) {
            warnings.stream()
                    .limit(MAX_LINES)
                    .forEach(warning -> table.add("Warning", Tallies.shorten(String.valueOf(warning))));
        }
        return table;
    }

    private static void addPairs(Table table, String topic, @Nullable Object pairs) {
        if (pairs instanceof Map<?, ?> members) {
            String text = members.entrySet().stream()
                    .filter(member ->
                            !(topic.equals("Counters") && Integer.valueOf(0).equals(member.getValue())))
                    .limit(MAX_LINES)
                    .map(member -> Tallies.shorten(member.getKey() + " " + member.getValue()))
                    .collect(Collectors.joining(", "));
            if (!text.isEmpty()) {
                table.add(topic, text);
            }
        }
    }
}
