package dev.lungo.tooling;

import dev.lungo.DownloadListener;
import dev.lungo.engine.Backends;
import dev.lungo.engine.Capacity;
import dev.lungo.engine.Failures;
import dev.lungo.graph.backend.Backend;
import dev.lungo.models.hub.Hub;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** What this machine offers, and what it has downloaded. */
public final class Machine {
    private Machine() {}

    /** Topics and findings, in reading order. */
    public static Map<String, String> survey() {
        Map<String, String> survey = new LinkedHashMap<>();
        survey.put("Java", System.getProperty("java.vm.name") + " " + Runtime.version());
        survey.put("System", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        survey.put("Memory", String.format(Locale.ROOT, "%,d MB", Capacity.memoryBytes() >> 20));
        List<Backend> backends = Backends.all();
        survey.put("Devices", backends.stream().map(Backend::device).collect(Collectors.joining(", ")));
        backends.forEach(backend -> survey.putAll(backend.survey()));
        return survey;
    }

    /** Downloads a model's newest revision, and says where it is. */
    public static Path pull(String model, DownloadListener listener) {
        return Failures.translate(() -> Hub.fromEnvironment().pull(model, listener::progress));
    }
}
