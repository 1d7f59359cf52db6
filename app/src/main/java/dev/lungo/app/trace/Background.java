package dev.lungo.app.trace;

import dev.lungo.app.trace.Table.Unit;
import java.util.Comparator;
import java.util.LongSummaryStatistics;

/** What goes on beside the steps: requests, searches for plans, pauses and compilations. */
final class Background {
    private record Tally(String name, LongSummaryStatistics nanos) {}

    private final Tallies<String, Tally> tallies =
            new Tallies<>(Tallies.OTHERS, name -> new Tally(name, new LongSummaryStatistics()));

    void add(Event event) {
        boolean compilation =
                event.text("cat").equals("jvm") && event.arguments().containsKey("level");
        tallies.of(compilation ? "JIT compilation" : Tallies.shorten(event.name()))
                .nanos()
                .accept(event.nanos());
    }

    Table table() {
        Table table = new Table("background", "Beside the steps")
                .column("name", "What", Unit.NAME)
                .column("count", "Count", Unit.COUNT)
                .column("ms", "ms", Unit.DECIMAL)
                .column("longest_ms", "Longest", Unit.DECIMAL);
        tallies.all().stream()
                .sorted(Comparator.comparingLong(tally -> -tally.nanos().getSum()))
                .forEach(tally -> table.add(
                        tally.name(),
                        tally.nanos().getCount(),
                        Table.millis(tally.nanos().getSum()),
                        Table.millis(tally.nanos().getMax())));
        return table;
    }
}
