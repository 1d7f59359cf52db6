package dev.lungo.app.trace;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables for a terminal, and for programs. */
public final class Tables {
    private static final int MAX_NAME_WIDTH = 56;

    private Tables() {}

    /** @param oneLine makes a trace's text harmless */
    public static String text(List<Table> tables, int mostRows, UnaryOperator<String> oneLine) {
        return tables.stream()
                .filter(table -> !table.rows().isEmpty())
                .map(table -> text(table, table.key().equals(Overview.KEY) ? Integer.MAX_VALUE : mostRows, oneLine))
                .collect(Collectors.joining("\n"));
    }

    public static String json(List<Table> tables) {
        Map<String, Object> all = new LinkedHashMap<>();
        for (Table table : tables) {
            List<Map<String, @Nullable Object>> rows = new ArrayList<>();
            for (List<@Nullable Object> cells : table.rows()) {
                Map<String, @Nullable Object> row = new LinkedHashMap<>();
                for (int i = 0; i < cells.size(); i++) {
                    row.put(table.columns().get(i).key(), cells.get(i));
                }
                rows.add(row);
            }
            all.put(table.key(), rows);
        }
        return JsonValues.text(all) + "\n";
    }

    private static String text(Table table, int mostRows, UnaryOperator<String> oneLine) {
        int shown = Math.min(mostRows, table.rows().size());
        boolean headed = !table.key().equals(Overview.KEY);
        List<StringBuilder> lines =
                Stream.generate(StringBuilder::new).limit(shown + 1L).toList();
        for (int index : table.usedColumns()) {
            Table.Column column = table.columns().get(index);
            List<String> cells = new ArrayList<>(List.of(column.heading()));
            for (List<@Nullable Object> row : table.rows().subList(0, shown)) {
                String cell = oneLine.apply(column.format(row.get(index))).replace('\t', ' ');
                boolean cut = column.unit() == Table.Unit.NAME && cell.length() > MAX_NAME_WIDTH;
                cells.add(cut ? cell.substring(0, MAX_NAME_WIDTH - 3) + "..." : cell);
            }
            int width = cells.stream().mapToInt(String::length).max().orElse(0);
            for (int i = 0; i < cells.size(); i++) {
                String padding = " ".repeat(width - cells.get(i).length());
                lines.get(i).append("  ").append(column.isNumeric() ? padding + cells.get(i) : cells.get(i) + padding);
            }
        }
        StringBuilder text = new StringBuilder(table.title()).append('\n');
        lines.stream()
                .skip(headed ? 0 : 1)
                .forEach(line -> text.append(line.toString().stripTrailing()).append('\n'));
        if (shown < table.rows().size()) {
            text.append("  and ").append(table.rows().size() - shown).append(" more\n");
        }
        return text.toString();
    }
}
