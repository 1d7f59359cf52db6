package dev.lungo.app.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.LungoException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One page that needs nothing else. The trace's text reaches it only as JSON, and its scripts show that only as text. */
public final class Report {
    private static final List<String> SCRIPTS = List.of("common.js", "timeline.js", "roofline.js", "tables.js");
    private static final int MAX_ROWS = 500;

    private final Map<String, Object> data = new LinkedHashMap<>();

    private Report() {}

    public static Report of(Path trace, DeviceLimits limits, double fromMillis, double toMillis) {
        Timeline timeline = timeline(trace, fromMillis, toMillis);
        List<Table> tables = Analysis.of(trace, timeline::add).tables(limits);
        Report report = new Report();
        report.data.put("title", String.valueOf(trace.getFileName()));
        report.data.put("timeline", timeline.data());
        report.data.put("bandwidth", limits.main().gigabytesPerSecond());
        report.data.put("peaks", new TreeMap<>(limits.main().gigaOperations()));
        report.data.put(
                "tables",
                tables.stream()
                        .filter(table -> !table.rows().isEmpty())
                        .map(Report::data)
                        .toList());
        return report;
    }

    public void write(OutputStream out) throws IOException {
        StringBuilder scripts = new StringBuilder();
        for (String name : SCRIPTS) {
            scripts.append(resource(name));
        }
        String page = resource("report.html")
                .replace("/* STYLE */", resource("report.css"))
                .replace("/* SCRIPTS */", scripts)
                // Last, so that no text of the trace is taken for a marker. Without "<" none can end the element.
                .replace("/* DATA */", JsonValues.text(data).replace("<", "\\u003c"));
        out.write(page.getBytes(UTF_8));
    }

    private static Timeline timeline(Path trace, double fromMillis, double toMillis) {
        if (fromMillis == 0 && Double.isInfinite(toMillis)) {
            return new Timeline(Long.MIN_VALUE, Long.MAX_VALUE);
        }
        LongSummaryStatistics times = new LongSummaryStatistics();
        TraceReader.read(trace, event -> {
            if (Timeline.shows(event)) {
                times.accept(event.startNanos());
                times.accept(event.endNanos());
            }
        });
        long length = times.getCount() == 0 ? 0 : times.getMax() - times.getMin();
        if (fromMillis >= Table.millis(length)) {
            throw new LungoException(String.format(
                    Locale.ROOT,
                    "%s lasts only %,.3f ms, so its timeline cannot start at %,.3f.",
                    trace,
                    Table.millis(length),
                    fromMillis));
        }
        return new Timeline(
                times.getMin() + (long) (fromMillis * 1e6), times.getMin() + Math.min(length, (long) (toMillis * 1e6)));
    }

    private static Map<String, Object> data(Table table) {
        List<List<@Nullable Object>> rows =
                table.rows().subList(0, Math.min(MAX_ROWS, table.rows().size()));
        List<Object> columns = new ArrayList<>();
        for (int index : table.usedColumns()) {
            Table.Column column = table.columns().get(index);
            List<@Nullable Object> values = new ArrayList<>();
            List<String> texts = new ArrayList<>();
            for (List<@Nullable Object> row : rows) {
                values.add(row.get(index));
                texts.add(column.format(row.get(index)));
            }
            columns.add(new TreeMap<>(Map.of(
                    "key",
                    column.key(),
                    "heading",
                    column.heading(),
                    "unit",
                    column.unit().name(),
                    "values",
                    values,
                    "texts",
                    texts)));
        }
        return new TreeMap<>(Map.of(
                "key",
                table.key(),
                "title",
                table.title(),
                "columns",
                columns,
                "leftOut",
                table.rows().size() - rows.size()));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = requireNonNull(Report.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
