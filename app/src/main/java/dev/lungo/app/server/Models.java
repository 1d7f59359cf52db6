package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.Fields;
import dev.lungo.app.server.api.Value;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Served;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The models of one server. */
final class Models {
    private final List<Hosted> all;
    private final long loadedSeconds = Instant.now().getEpochSecond();

    Models(Map<String, Served> byName, MeterRegistry registry) {
        all = byName.entrySet().stream()
                .map(each -> new Hosted(
                        each.getKey(), each.getValue(), new ModelMetrics(each.getKey(), each.getValue(), registry)))
                .toList();
    }

    List<Hosted> all() {
        return all;
    }

    /** The first, if the request names none. */
    Hosted of(Fields request) {
        return request.get("model")
                .map(Value::string)
                .filter(name -> !name.isEmpty())
                .map(this::named)
                .orElse(all.getFirst());
    }

    Hosted named(String name) {
        return all.stream()
                .filter(hosted -> hosted.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new ApiException(
                        404,
                        "model_not_found",
                        "There is no model %s here. Use %s."
                                .formatted(
                                        ApiException.quote(name),
                                        all.stream().map(Hosted::name).collect(Collectors.joining(" or ")))));
    }

    JsonObject list() {
        return new JsonObject()
                .put("object", "list")
                .put("data", all.stream().map(this::describe).toList());
    }

    JsonObject describe(Hosted hosted) {
        return new JsonObject()
                .put("id", hosted.name())
                .put("object", "model")
                .put("created", loadedSeconds)
                .put("owned_by", "lungo")
                .put("max_model_len", hosted.model().contextLength());
    }

    boolean areIdle() {
        return all.stream()
                .map(hosted -> hosted.model().statistics())
                .allMatch(now -> now.running() + now.waiting() == 0);
    }
}
