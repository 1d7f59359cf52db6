package dev.lungo.app.trace;

import dev.lungo.app.trace.Table.Unit;
import org.jspecify.annotations.Nullable;

/** Where the time of the stepping thread went, for prefill and for decoding. */
final class Steps {
    enum Part {
        KERNEL,
        IDLE,
        HOST,
        UNACCOUNTED
    }

    private record Key(long rank, String phase) {}

    private static final class Phase {
        final Key key;
        final long[] partNanos = new long[Part.values().length];
        long steps;
        long tokens;
        long nanos;
        long deviceNanos;

        Phase(Key key) {
            this.key = key;
        }

        @Nullable
        Double share(Part part) {
            return Table.ratio((double) partNanos[part.ordinal()], (double) nanos);
        }
    }

    private final Tallies<Key, Phase> phases = new Tallies<>(new Key(-1, Tallies.OTHERS), Phase::new);

    int add(Event step) {
        long promptTokens = step.number("prompt tokens", -1);
        String name = promptTokens < 0 ? "step" : promptTokens > 0 ? "prefill" : "decode";
        int number = phases.number(new Key(step.rank(), step.isClipped() ? "cut short" : name));
        Phase phase = phases.get(number);
        phase.steps++;
        phase.tokens += step.isClipped() ? 0 : step.number("tokens", 0);
        phase.nanos += step.nanos();
        return number;
    }

    long rank(long phase) {
        return phases.get(phase).key.rank();
    }

    void spend(long phase, Part part, long nanos) {
        phases.get(phase).partNanos[part.ordinal()] += nanos;
    }

    void addDeviceTime(long phase, long nanos) {
        phases.get(phase).deviceNanos += nanos;
    }

    Table table() {
        Table table = new Table("steps", "Steps")
                .column("rank", "Rank", Unit.NAME)
                .column("phase", "Phase", Unit.NAME)
                .column("count", "Steps", Unit.COUNT)
                .column("rows", "Rows", Unit.COUNT)
                .column("ms", "ms", Unit.DECIMAL)
                .column("rows_per_s", "Rows/s", Unit.DECIMAL)
                .column("kernel", "Kernel", Unit.PERCENT)
                .column("idle", "Idle", Unit.PERCENT)
                .column("host", "Host", Unit.PERCENT)
                .column("unaccounted", "Unaccounted", Unit.PERCENT)
                .column("device_busy", "Device busy", Unit.PERCENT);
        for (Phase phase : phases.all()) {
            table.add(
                    phase.key.rank() < 0 ? null : phase.key.rank(),
                    phase.key.phase(),
                    phase.steps,
                    phase.tokens > 0 ? phase.tokens : null,
                    Table.millis(phase.nanos),
                    phase.tokens > 0 ? Table.ratio(1e9 * phase.tokens, (double) phase.nanos) : null,
                    phase.share(Part.KERNEL),
                    phase.share(Part.IDLE),
                    phase.share(Part.HOST),
                    phase.share(Part.UNACCOUNTED),
                    Table.ratio((double) phase.deviceNanos, (double) phase.nanos));
        }
        return table;
    }
}
