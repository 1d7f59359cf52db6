package dev.lungo.app.trace;

import dev.lungo.app.trace.Table.Unit;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Each kernel's time and rates. One that runs on several streams at once, as on the CPU, counts that time once. */
final class Kernels {
    static final String KEY = "kernels";
    /** Below this share of both limits, a kernel's time goes to starting up or to waiting for single values. */
    private static final double NEITHER_BELOW = 0.25;
    /** Above this share of the memory's limit, its data cannot have come from memory. */
    private static final double CACHE_ABOVE = 1.25;

    /** @param rows the least of a power of two's range; 0 where the trace does not say what the kernel works on */
    private record Key(String name, long rows, DeviceId device) {}

    private static final class Tally {
        final Key key;
        DeviceId device;
        String arithmetic = "";
        long calls;
        long nanos;
        long streamNanos;
        double bytes;
        double operations;
        long leastRows = Long.MAX_VALUE;
        long mostRows;

        Tally(Key key) {
            this.key = key;
            device = key.device();
        }
    }

    private final Tallies<Key, Tally> tallies = new Tallies<>(new Key(Tallies.OTHERS, 0, DeviceId.UNKNOWN), Tally::new);

    /** One call, by the operation that describes it. */
    int addDescribed(Event operation) {
        long rows = Math.max(1, operation.number("rows", 1));
        DeviceId device = new DeviceId(operation.rank(), -1);
        int number = tallies.number(
                new Key(Tallies.shorten(operation.textArgument("kernel")), Long.highestOneBit(rows), device));
        Tally tally = tallies.get(number);
        tally.calls++;
        tally.bytes += operation.number("bytes", 0);
        tally.operations += operation.number("operations", 0);
        tally.arithmetic = Tallies.shorten(operation.textArgument("arithmetic"));
        tally.leastRows = Math.min(tally.leastRows, rows);
        tally.mostRows = Math.max(tally.mostRows, rows);
        return number;
    }

    /** A slice of a stream, which {@link #place} counts once its operation is known. */
    int addWork(Event work) {
        int number = tallies.number(new Key(Tallies.shorten(work.name()), 0, DeviceId.of(work)));
        tallies.get(number).bytes += work.number("bytes", 0);
        return number;
    }

    /**
     * @param described what its operation said, or -1 if the slice stands for itself
     * @param overlapNanos how much of it other threads' shares of the same call have already covered
     */
    void place(long work, long described, long nanos, long overlapNanos) {
        Tally tally = tallies.get(described < 0 ? work : described);
        tally.device = tallies.get(work).key.device();
        tally.streamNanos += nanos;
        if (described < 0) {
            tally.calls += overlapNanos == 0 ? 1 : 0;
            tally.nanos += nanos - overlapNanos;
        }
    }

    void addTime(long described, long nanos) {
        tallies.get(described).nanos += nanos;
    }

    Table table(DeviceLimits limits) {
        Table table = new Table(KEY, "Kernels")
                .column("rank", "Rank", Unit.NAME)
                .column("name", "Kernel", Unit.NAME)
                .column("rows", "Rows", Unit.NAME)
                .column("count", "Calls", Unit.COUNT)
                .column("ms", "ms", Unit.DECIMAL)
                .column("share", "Share", Unit.PERCENT)
                .column("stream_ms", "On streams", Unit.DECIMAL)
                .column("gb_per_s", "GB/s", Unit.DECIMAL)
                .column("of_bandwidth", "Of limit", Unit.PERCENT)
                .column("gop_per_s", "GOP/s", Unit.DECIMAL)
                .column("of_peak", "Of limit", Unit.PERCENT)
                .column("bound", "Bound by", Unit.TEXT);
        double allNanos =
                tallies.all().stream().mapToDouble(tally -> tally.nanos).sum();
        tallies.all().stream()
                .filter(tally -> tally.calls > 0)
                .sorted(Comparator.comparingLong(tally -> -tally.nanos))
                .forEach(tally -> addRow(table, tally, allNanos, limits));
        return table;
    }

    private static void addRow(Table table, Tally tally, double allNanos, DeviceLimits limits) {
        Double bytesRate = tally.bytes > 0 ? Table.ratio(tally.bytes, (double) tally.nanos) : null;
        Double operationRate = tally.operations > 0 ? Table.ratio(tally.operations, (double) tally.nanos) : null;
        // A copy's bytes cross a bus, of which the limits say nothing.
        boolean judged = tally.key.rows() > 0;
        Double ofBandwidth =
                judged && bytesRate != null ? Table.ratio(bytesRate, limits.bandwidth(tally.device)) : null;
        Double ofPeak = judged && operationRate != null
                ? Table.ratio(operationRate, limits.peak(tally.device, tally.arithmetic))
                : null;
        table.add(
                tally.key.device().shownRank(),
                tally.key.name(),
                !judged
                        ? null
                        : tally.leastRows == tally.mostRows
                                ? Long.toString(tally.mostRows)
                                : tally.leastRows + "-" + tally.mostRows,
                tally.calls,
                Table.millis(tally.nanos),
                Table.ratio((double) tally.nanos, allNanos),
                tally.streamNanos == 0 ? null : Table.millis(tally.streamNanos),
                bytesRate,
                ofBandwidth,
                operationRate,
                ofPeak,
                ofBandwidth == null ? null : bound(ofBandwidth, ofPeak, operationRate != null));
    }

    private static @Nullable String bound(double ofBandwidth, @Nullable Double ofPeak, boolean computes) {
        if (ofBandwidth > CACHE_ABOVE) {
            return "cache";
        }
        if (ofPeak == null && computes) {
            return null;
        }
        double arithmetic = ofPeak == null ? 0 : ofPeak;
        return Math.max(ofBandwidth, arithmetic) < NEITHER_BELOW
                ? "neither"
                : ofBandwidth >= arithmetic ? "memory" : "arithmetic";
    }
}
