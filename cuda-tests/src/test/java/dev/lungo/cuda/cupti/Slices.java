package dev.lungo.cuda.cupti;

import dev.lungo.runtime.profiler.DirectCapture;
import java.io.ByteArrayOutputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A written trace, as any viewer would read it. */
record Slices(JsonNode root) {
    static Slices of(DirectCapture capture) {
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        capture.write(json);
        return new Slices(JsonMapper.shared().readTree(json.toByteArray()));
    }

    /** In the order of their starts. */
    List<JsonNode> in(String category) {
        return root.path("traceEvents")
                .valueStream()
                .filter(event -> event.path("cat").asString("").equals(category))
                .sorted(Comparator.comparingDouble(event -> event.path("ts").asDouble()))
                .toList();
    }

    List<String> names(String category) {
        return in(category).stream().map(Slices::name).toList();
    }

    /** @param key an argument that no two of them share */
    Map<Long, JsonNode> by(String key, String category) {
        return in(category).stream().collect(Collectors.toMap(event -> number(event, key), Function.identity()));
    }

    static String name(JsonNode event) {
        return event.path("name").asString();
    }

    static long number(JsonNode event, String argument) {
        return event.path("args").path(argument).asLong(-1);
    }
}
