package dev.lungo.app.trace;

import static java.util.Objects.requireNonNull;

import dev.lungo.app.trace.Table.Unit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Two runs side by side. Means compare runs of different lengths, and the rows whose total changed most come first. */
public final class Difference {
    private static final List<String> COMPARED = List.of("steps", Kernels.KEY, "operations", "layers", "background");

    /** What one run spent on one row. */
    private record Cost(long count, double millis) {
        static final Cost NONE = new Cost(0, 0);

        Cost plus(Cost other) {
            return new Cost(count + other.count, millis + other.millis);
        }

        @Nullable
        Double meanMicros() {
            return Table.ratio(1000 * millis, (double) count);
        }
    }

    private Difference() {}

    public static List<Table> of(Path before, Path after) {
        Map<String, Table> earlier = tables(before);
        Map<String, Table> later = tables(after);
        List<Table> tables = new ArrayList<>();
        COMPARED.forEach(key -> tables.add(compare(requireNonNull(earlier.get(key)), requireNonNull(later.get(key)))));
        tables.add(1, compareDevices(requireNonNull(earlier.get("devices")), requireNonNull(later.get("devices"))));
        return tables;
    }

    private static Map<String, Table> tables(Path trace) {
        return Analysis.of(trace).tables(DeviceLimits.none()).stream()
                .collect(Collectors.toMap(Table::key, table -> table));
    }

    private static Table compare(Table before, Table after) {
        Table table = new Table(before.key(), before.title());
        before.columns().stream().filter(column -> column.unit() == Unit.NAME).forEach(table.columns()::add);
        table.column("count_before", "Count", Unit.COUNT)
                .column("count_after", "then", Unit.COUNT)
                .column("mean_us_before", "Mean µs", Unit.DECIMAL)
                .column("mean_us_after", "then", Unit.DECIMAL)
                .column("ratio", "Ratio", Unit.DECIMAL)
                .column("change_ms", "Change in all, ms", Unit.DECIMAL);
        Map<List<@Nullable Object>, Cost> earlier = costs(before);
        Map<List<@Nullable Object>, Cost> later = costs(after);
        Set<List<@Nullable Object>> names = new LinkedHashSet<>(earlier.keySet());
        names.addAll(later.keySet());
        for (List<@Nullable Object> name : names) {
            Cost from = earlier.getOrDefault(name, Cost.NONE);
            Cost to = later.getOrDefault(name, Cost.NONE);
            Double meanBefore = from.meanMicros();
            Double meanAfter = to.meanMicros();
            List<@Nullable Object> row = new ArrayList<>(name);
            row.add(from.count());
            row.add(to.count());
            row.add(meanBefore);
            row.add(meanAfter);
            row.add(meanBefore == null || meanAfter == null ? null : Table.ratio(meanAfter, meanBefore));
            row.add(to.millis() - from.millis());
            table.rows().add(row);
        }
        table.rows().sort((a, b) -> Double.compare(Math.abs(number(b.getLast())), Math.abs(number(a.getLast()))));
        return table;
    }

    private static Table compareDevices(Table before, Table after) {
        Table table = new Table("devices", "All devices")
                .column("name", "Time", Unit.NAME)
                .column("ms_before", "ms", Unit.DECIMAL)
                .column("ms_after", "then", Unit.DECIMAL)
                .column("change_ms", "Change", Unit.DECIMAL);
        if (!before.rows().isEmpty() || !after.rows().isEmpty()) {
            for (String part : List.of("compute", "communication", "memory", "idle")) {
                double from = total(before, part + "_ms");
                double to = total(after, part + "_ms");
                table.add(part, from, to, to - from);
            }
        }
        return table;
    }

    private static double total(Table table, String column) {
        double total = 0;
        for (List<@Nullable Object> row : table.rows()) {
            total += number(table.cell(row, column));
        }
        return total;
    }

    private static Map<List<@Nullable Object>, Cost> costs(Table table) {
        int names = (int) table.columns().stream()
                .filter(column -> column.unit() == Unit.NAME)
                .count();
        Map<List<@Nullable Object>, Cost> costs = new LinkedHashMap<>();
        for (List<@Nullable Object> row : table.rows()) {
            List<@Nullable Object> name = new ArrayList<>(row.subList(0, names));
            if (table.key().equals(Kernels.KEY) && name.getLast() instanceof String rows) {
                name.set(names - 1, range(rows));
            }
            costs.merge(
                    name, new Cost((long) number(table.cell(row, "count")), number(table.cell(row, "ms"))), Cost::plus);
        }
        return costs;
    }

    /** The whole range that a kernel's rows lie in, since two runs seldom have just the same. */
    private static String range(String rows) {
        long least = Long.highestOneBit(Long.parseLong(rows.replaceFirst("-.*", "")));
        return least == 1 ? "1" : least + "-" + (least - 1 + least);
    }

    private static double number(@Nullable Object cell) {
        return cell instanceof Number number ? number.doubleValue() : 0;
    }
}
