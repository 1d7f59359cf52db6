package dev.lungo.tooling;

import dev.lungo.DownloadListener;
import dev.lungo.engine.Failures;
import dev.lungo.models.hub.Hub;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The hub and its cache. */
public final class Downloads {
    private Downloads() {}

    /** Where downloads go, and whether any are made. */
    public static Map<String, String> survey() {
        Hub hub = Hub.fromEnvironment();
        Map<String, String> survey = new LinkedHashMap<>();
        survey.put("Hub cache", hub.cache().toAbsolutePath().toString());
        survey.put("Offline", hub.offline() ? "yes: HF_HUB_OFFLINE is set, so only cached models load" : "no");
        return survey;
    }

    /** Downloads a model's newest revision, and says where it is. */
    public static Path pull(String model, DownloadListener listener) {
        return Failures.translate(() -> Hub.fromEnvironment().pull(model, listener::progress));
    }
}
