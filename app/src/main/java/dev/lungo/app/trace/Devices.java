package dev.lungo.app.trace;

import dev.lungo.app.trace.Table.Unit;
import java.util.Comparator;

/**
 * What each device did between its first work and its last. Where kinds of work overlap, the time goes to the first of
 * computing, communicating and copying, so communication is the part that nothing hid.
 */
final class Devices {
    private record StreamId(DeviceId device, String lane) {}

    private static final class Load {
        final DeviceId id;
        final Union compute = new Union();
        final Union computeOrCommunication = new Union();
        final Union communication = new Union();
        final Union busy = new Union();
        long startNanos = Long.MAX_VALUE;
        long endNanos = Long.MIN_VALUE;

        Load(DeviceId id) {
            this.id = id;
        }

        long nanos() {
            return endNanos - startNanos;
        }
    }

    private record StreamLoad(Load device, String lane, Union busy) {}

    private final Tallies<DeviceId, Load> devices = new Tallies<>(DeviceId.UNKNOWN, Load::new);
    private final Tallies<StreamId, StreamLoad> streams = new Tallies<>(
            new StreamId(DeviceId.UNKNOWN, Tallies.OTHERS),
            id -> new StreamLoad(devices.of(id.device()), id.lane(), new Union()));
    private final Tallies<Long, Union> ranks = new Tallies<>(-1L, _ -> new Union());

    int stream(Event work) {
        return streams.number(new StreamId(DeviceId.of(work), Tallies.shorten(work.text("tid"))));
    }

    /** In the order of their starts. */
    void add(long streamNumber, Event.Kind kind, long start, long end) {
        StreamLoad stream = streams.get(streamNumber);
        Load device = stream.device();
        stream.busy().add(start, end);
        ranks.of(device.id.rank()).add(start, end);
        device.busy.add(start, end);
        device.startNanos = Math.min(device.startNanos, start);
        device.endNanos = Math.max(device.endNanos, end);
        if (kind != Event.Kind.MEMORY) {
            device.computeOrCommunication.add(start, end);
            (kind == Event.Kind.COMPUTE ? device.compute : device.communication).add(start, end);
        }
    }

    long busyNanosBefore(long rank, long instant) {
        return ranks.of(rank).nanosBefore(instant);
    }

    Table table() {
        Table table = new Table("devices", "Devices, from their first work to their last")
                .column("rank", "Rank", Unit.NAME)
                .column("device", "Device", Unit.NAME)
                .column("ms", "ms", Unit.DECIMAL)
                .column("compute_ms", "Compute", Unit.DECIMAL)
                .column("communication_ms", "Communication", Unit.DECIMAL)
                .column("memory_ms", "Copies", Unit.DECIMAL)
                .column("idle_ms", "Idle", Unit.DECIMAL)
                .column("hidden_communication_ms", "Hidden communication", Unit.DECIMAL);
        for (Load device : devices.all().stream()
                .sorted(Comparator.comparing(load -> load.id, DeviceId.ORDER))
                .toList()) {
            long exposed = device.computeOrCommunication.nanos() - device.compute.nanos();
            table.add(
                    device.id.shownRank(),
                    device.id.id(),
                    Table.millis(device.nanos()),
                    Table.millis(device.compute.nanos()),
                    Table.millis(exposed),
                    Table.millis(device.busy.nanos() - device.computeOrCommunication.nanos()),
                    Table.millis(device.nanos() - device.busy.nanos()),
                    device.communication.nanos() == 0 ? null : Table.millis(device.communication.nanos() - exposed));
        }
        return table;
    }

    Table streamTable() {
        Table table = new Table("streams", "Streams")
                .column("rank", "Rank", Unit.NAME)
                .column("device", "Device", Unit.NAME)
                .column("stream", "Stream", Unit.NAME)
                .column("ms", "Busy ms", Unit.DECIMAL)
                .column("busy", "Busy", Unit.PERCENT);
        streams.all().stream()
                .sorted(Comparator.comparing((StreamLoad stream) -> stream.device().id, DeviceId.ORDER)
                        .thenComparingInt(stream -> stream.lane().length())
                        .thenComparing(StreamLoad::lane))
                .forEach(stream -> table.add(
                        stream.device().id.shownRank(),
                        stream.device().id.id(),
                        stream.lane(),
                        Table.millis(stream.busy().nanos()),
                        Table.ratio((double) stream.busy().nanos(), (double)
                                stream.device().nanos())));
        return table;
    }
}
