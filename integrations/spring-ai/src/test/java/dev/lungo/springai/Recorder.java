package dev.lungo.springai;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** Keeps the observations of its registry as they stop. */
final class Recorder implements ObservationHandler<Observation.Context> {
    final ObservationRegistry registry = ObservationRegistry.create();
    final List<Observation.Context> stopped = new CopyOnWriteArrayList<>();

    Recorder() {
        registry.observationConfig().observationHandler(this);
    }

    static Map<String, String> tags(Observation.Context context) {
        return context.getAllKeyValues().stream().collect(Collectors.toMap(KeyValue::getKey, KeyValue::getValue));
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return true;
    }

    @Override
    public void onStop(Observation.Context context) {
        stopped.add(context);
    }
}
