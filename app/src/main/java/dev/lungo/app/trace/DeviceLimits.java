package dev.lungo.app.trace;

import dev.lungo.tooling.Machine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The limits that kernels are held against: those that the user gave, or else those measured on a like device here. */
public final class DeviceLimits {
    private static final Machine.Limits UNKNOWN = new Machine.Limits(0, Map.of());

    private final @Nullable Double givenBandwidth;
    private final @Nullable Double givenPeak;
    private final Function<Map<String, ?>, Optional<Machine.Limits>> meter;
    private final Map<DeviceId, Map<String, Object>> devices = new LinkedHashMap<>();
    /** Measuring takes seconds, so it waits until a kernel asks, and like devices share it. */
    private final Map<Map<String, Object>, Machine.Limits> measured = new LinkedHashMap<>();

    public DeviceLimits(
            @Nullable Double bandwidth,
            @Nullable Double peak,
            Function<Map<String, ?>, Optional<Machine.Limits>> meter) {
        givenBandwidth = bandwidth;
        givenPeak = peak;
        this.meter = meter;
    }

    static DeviceLimits none() {
        return new DeviceLimits(null, null, _ -> Optional.empty());
    }

    void describe(Map<String, Object> head) {
        if (head.get("deviceProperties") instanceof List<?> list) {
            for (Object each : list) {
                if (each instanceof Map<?, ?> described && described.get("id") instanceof Number id) {
                    Map<String, Object> properties = new HashMap<>();
                    described.forEach((key, value) -> properties.put(String.valueOf(key), value));
                    properties.remove("id");
                    long rank = properties.remove(Event.RANK) instanceof Number merged ? merged.longValue() : -1;
                    devices.put(new DeviceId(rank, id.longValue()), properties);
                }
            }
        }
    }

    /** In GB/s, or 0 if it is unknown. */
    double bandwidth(DeviceId device) {
        return givenBandwidth != null ? givenBandwidth : limits(device).gigabytesPerSecond();
    }

    /** In GOP/s, or 0 if it is unknown. */
    double peak(DeviceId device, String arithmetic) {
        return givenPeak != null ? givenPeak : limits(device).gigaOperations().getOrDefault(arithmetic, 0.0);
    }

    /** Those of the first device that was asked about, which has the longest kernel. */
    Machine.Limits main() {
        return withGiven(measured.values().stream().findFirst().orElse(UNKNOWN));
    }

    List<String> findings() {
        return devices.values().stream().distinct().map(this::finding).toList();
    }

    private String finding(Map<String, Object> device) {
        StringBuilder text = new StringBuilder(Tallies.shorten(String.valueOf(device.getOrDefault("name", "Unnamed"))));
        if (device.get("threads") instanceof Number threads) {
            text.append(", ").append(threads).append(threads.longValue() == 1 ? " thread" : " threads");
        }
        Machine.Limits limits = withGiven(measured.getOrDefault(device, UNKNOWN));
        List<String> figures = new ArrayList<>();
        if (limits.gigabytesPerSecond() > 0) {
            figures.add(String.format(Locale.ROOT, "%,.1f GB/s", limits.gigabytesPerSecond()));
        }
        new TreeMap<>(limits.gigaOperations())
                .forEach((kind, peak) -> figures.add(
                        String.format(Locale.ROOT, "%,.0f GOP/s %s", peak, kind).strip()));
        if (!figures.isEmpty()) {
            text.append(". Limits: ").append(String.join(", ", figures));
        } else if (measured.containsKey(device)) {
            text.append(". Its limits were not measured here: give them with --bandwidth and --peak");
        }
        return text.toString();
    }

    private Machine.Limits withGiven(Machine.Limits limits) {
        return new Machine.Limits(
                givenBandwidth != null ? givenBandwidth : limits.gigabytesPerSecond(),
                givenPeak != null ? Map.of("", givenPeak) : limits.gigaOperations());
    }

    private Machine.Limits limits(DeviceId device) {
        Map<String, Object> properties = devices.get(device);
        return properties == null
                ? UNKNOWN
                : measured.computeIfAbsent(properties, key -> meter.apply(key).orElse(UNKNOWN));
    }
}
