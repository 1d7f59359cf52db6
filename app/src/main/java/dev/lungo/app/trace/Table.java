package dev.lungo.app.trace;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Figures that can be printed, written as JSON or shown on a page.
 *
 * @param key its name in JSON
 * @param rows a cell is a string, a number, or null where there is nothing to say
 */
public record Table(String key, String title, List<Column> columns, List<List<@Nullable Object>> rows) {
    enum Unit {
        /** Text that, with the others of its kind, identifies the row. */
        NAME,
        TEXT,
        COUNT,
        DECIMAL,
        PERCENT
    }

    record Column(String key, String heading, Unit unit) {
        boolean isNumeric() {
            return unit != Unit.NAME && unit != Unit.TEXT;
        }

        String format(@Nullable Object cell) {
            if (!(cell instanceof Number number) || !isNumeric()) {
                return cell == null ? "" : cell.toString();
            }
            double value = number.doubleValue();
            int decimals = Math.abs(value) >= 1000 ? 0 : Math.abs(value) >= 10 ? 1 : Math.abs(value) >= 1 ? 2 : 3;
            return switch (unit) {
                case COUNT -> String.format(Locale.ROOT, "%,d", number.longValue());
                case PERCENT -> String.format(Locale.ROOT, "%.1f%%", 100 * value);
                default -> String.format(Locale.ROOT, "%,." + decimals + "f", value);
            };
        }
    }

    Table(String key, String title) {
        this(key, title, new ArrayList<>(), new ArrayList<>());
    }

    static double millis(long nanos) {
        return nanos / 1e6;
    }

    static @Nullable Double ratio(double part, double whole) {
        return whole > 0 && Double.isFinite(part / whole) ? part / whole : null;
    }

    Table column(String columnKey, String heading, Unit unit) {
        columns.add(new Column(columnKey, heading, unit));
        return this;
    }

    void add(@Nullable Object... cells) {
        rows.add(Arrays.asList(cells));
    }

    @Nullable
    Object cell(List<@Nullable Object> row, String columnKey) {
        return row.get(columns.stream().map(Column::key).toList().indexOf(columnKey));
    }

    /** Those with something in them. */
    int[] usedColumns() {
        return IntStream.range(0, columns.size())
                .filter(column -> rows.stream().anyMatch(row -> row.get(column) != null))
                .toArray();
    }
}
