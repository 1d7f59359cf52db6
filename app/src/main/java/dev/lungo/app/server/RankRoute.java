package dev.lungo.app.server;

import dev.lungo.runtime.collectives.Health;
import dev.lungo.tooling.JsonObject;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.util.Locale;
import java.util.stream.Collectors;

/** {@code /admin/ranks}: the health of each model's groups of ranks. */
final class RankRoute {
    private RankRoute() {}

    static void answer(RoutingContext context, Models models) {
        if (context.queryParam("format").contains("text")) {
            String text = models.all().stream()
                    .flatMap(hosted ->
                            hosted.model().health().stream().map(health -> hosted.name() + ", " + health + "\n"))
                    .collect(Collectors.joining());
            Responses.send(context.response(), "text/plain; charset=utf-8", Buffer.buffer(text));
        } else {
            Responses.json(
                    context.response(),
                    new JsonObject()
                            .put(
                                    "groups",
                                    models.all().stream()
                                            .flatMap(hosted -> hosted.model().health().stream()
                                                    .map(health -> describe(hosted.name(), health)))
                                            .toList()));
        }
    }

    private static JsonObject describe(String model, Health health) {
        return new JsonObject()
                .put("model", model)
                .put("group", health.group())
                .put("state", lower(health.state()))
                .put("ranks", health.members().stream().map(RankRoute::describe).toList());
    }

    private static JsonObject describe(Health.Member member) {
        JsonObject counts = new JsonObject();
        member.counts().forEach((operation, count) -> counts.put(lower(operation), count));
        return new JsonObject()
                .put("rank", member.rank())
                .put("host", member.host())
                .put("pid", member.pid())
                .put("state", lower(member.state()))
                .put("activity", member.activity())
                .put("counts", counts);
    }

    private static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
