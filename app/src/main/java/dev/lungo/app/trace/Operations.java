package dev.lungo.app.trace;

import dev.lungo.app.trace.Table.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Time by operation, with the repeated layers taken together, and time by layer. */
final class Operations {
    private static final Pattern LAYER_PREFIX = Pattern.compile("\\bblk\\.\\d+\\.");

    /** @param layer -1 outside the layers */
    private record Key(String name, long layer) {}

    private static final class Tally {
        final Key key;
        long calls;
        long nanos;
        /** Without the operations inside it. */
        long ownNanos;

        long deviceNanos;

        Tally(Key key) {
            this.key = key;
        }

        void add(Tally other) {
            calls += other.calls;
            nanos += other.nanos;
            ownNanos += other.ownNanos;
            deviceNanos += other.deviceNanos;
        }
    }

    private final Tallies<Key, Tally> tallies = new Tallies<>(new Key(Tallies.OTHERS, -1), Tally::new);

    int add(Event operation) {
        long layer = operation.number("layer", -1);
        String name = Tallies.shorten(operation.name());
        int number = tallies.number(
                new Key(layer < 0 ? name : LAYER_PREFIX.matcher(name).replaceAll(""), layer));
        Tally tally = tallies.get(number);
        tally.calls++;
        tally.nanos += operation.nanos();
        return number;
    }

    void addOwnTime(long operation, long nanos) {
        tallies.get(operation).ownNanos += nanos;
    }

    void addDeviceTime(long operation, long nanos) {
        tallies.get(operation).deviceNanos += nanos;
    }

    Table table() {
        List<Tally> rows = grouped(key -> new Key(key.name(), -1));
        rows.sort(Comparator.comparingLong(tally -> -Math.max(tally.ownNanos, tally.deviceNanos)));
        return fill(new Table("operations", "Operations").column("name", "Operation", Unit.NAME), rows, Key::name);
    }

    Table layerTable() {
        List<Tally> rows = grouped(key -> new Key("", key.layer()));
        rows.removeIf(tally -> tally.key.layer() < 0);
        rows.sort(Comparator.comparingLong(tally -> tally.key.layer()));
        return fill(new Table("layers", "Layers").column("layer", "Layer", Unit.NAME), rows, Key::layer);
    }

    private List<Tally> grouped(UnaryOperator<Key> group) {
        Map<Key, Tally> groups = new LinkedHashMap<>();
        tallies.all()
                .forEach(tally -> groups.computeIfAbsent(group.apply(tally.key), Tally::new)
                        .add(tally));
        return new ArrayList<>(groups.values());
    }

    private Table fill(Table table, List<Tally> rows, Function<Key, Object> label) {
        table.column("count", "Calls", Unit.COUNT)
                .column("ms", "ms", Unit.DECIMAL)
                .column("own_ms", "Own ms", Unit.DECIMAL)
                .column("share", "Share", Unit.PERCENT)
                .column("device_ms", "On devices", Unit.DECIMAL);
        double allOwn =
                tallies.all().stream().mapToDouble(tally -> tally.ownNanos).sum();
        for (Tally row : rows) {
            table.add(
                    label.apply(row.key),
                    row.calls,
                    Table.millis(row.nanos),
                    Table.millis(row.ownNanos),
                    Table.ratio((double) row.ownNanos, allOwn),
                    row.deviceNanos == 0 ? null : Table.millis(row.deviceNanos));
        }
        return table;
    }
}
