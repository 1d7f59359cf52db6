package dev.lungo.app.trace;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** @param rank -1 unless the trace is merged */
record DeviceId(long rank, long id) {
    static final DeviceId UNKNOWN = new DeviceId(-1, -1);
    static final Comparator<DeviceId> ORDER =
            Comparator.comparingLong(DeviceId::rank).thenComparingLong(DeviceId::id);

    static DeviceId of(Event work) {
        return new DeviceId(
                work.rank(),
                work.number("device", work.members().get("pid") instanceof Number pid ? pid.longValue() : -1));
    }

    @Nullable
    Long shownRank() {
        return rank < 0 ? null : rank;
    }
}
