package dev.lungo.app.server;

import static java.util.Objects.requireNonNull;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.ChatRoute;
import dev.lungo.app.server.api.CompletionRoute;
import dev.lungo.app.server.api.Fields;
import dev.lungo.app.server.api.RetrievalRoutes;
import dev.lungo.app.server.api.TokenRoutes;
import dev.lungo.tooling.JsonObject;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.nio.file.Path;
import java.util.Objects;

/** Which handler answers which request. */
final class Routes {
    private final Models models;
    private final Metrics metrics;
    private final Captures captures;
    private final Dispatcher dispatcher;

    Routes(Models models, Metrics metrics, Captures captures, Dispatcher dispatcher) {
        this.models = models;
        this.metrics = metrics;
        this.captures = captures;
        this.dispatcher = dispatcher;
    }

    Router router(Vertx vertx, Guard guard) {
        Router router = Router.router(vertx);
        router.route().handler(metrics::time).handler(guard::checkSite);
        router.route("/health").method(HttpMethod.GET).method(HttpMethod.HEAD).handler(this::health);
        Page.addTo(router);

        router.route().handler(guard::checkKey);
        router.post("/v1/chat/completions").handler(context -> dispatcher.generate(context, ChatRoute::read));
        router.post("/v1/completions").handler(context -> dispatcher.generate(context, CompletionRoute::read));
        router.post("/v1/embeddings").handler(context -> dispatcher.retrieve(context, RetrievalRoutes::embed));
        router.post("/v1/rerank").handler(context -> dispatcher.retrieve(context, RetrievalRoutes::rerank));
        router.get("/v1/models").handler(context -> Responses.json(context.response(), models.list()));
        router.getWithRegex("/v1/models/(?<name>.+)")
                .handler(context -> Responses.json(
                        context.response(), models.describe(models.named(requireNonNull(context.pathParam("name"))))));
        router.post("/tokenize").handler(context -> dispatcher.answer(context, TokenRoutes::tokenize));
        router.post("/detokenize").handler(context -> dispatcher.answer(context, TokenRoutes::detokenize));
        router.get("/metrics").handler(metrics::scrape);
        router.get("/admin/ranks").handler(context -> RankRoute.answer(context, models));
        addCaptures(router);

        router.route().failureHandler(Routes::refuse);
        for (int status : new int[] {400, 404, 405, 500}) {
            router.errorHandler(status, context -> refuse(context, status));
        }
        return router;
    }

    private void addCaptures(Router router) {
        router.post("/admin/captures")
                .handler(context -> dispatcher
                        .body(context)
                        .compose(body -> dispatcher.work(
                                () -> captures.start(Fields.parse(body.length == 0 ? new byte[] {'{', '}'} : body))))
                        .onComplete(
                                json -> Responses.json(context.response().setStatusCode(202), json), context::fail));
        router.get("/admin/captures/:id")
                .handler(context -> Responses.json(context.response(), captures.status(captureId(context))));
        router.post("/admin/captures/:id/stop")
                .handler(context -> Responses.json(context.response(), captures.stop(captureId(context))));
        router.get("/admin/captures/:id/trace").handler(context -> {
            Path trace = captures.trace(captureId(context));
            context.response()
                    .putHeader("Content-Type", "application/gzip")
                    .putHeader("Content-Disposition", "attachment; filename=" + trace.getFileName())
                    .sendFile(trace.toString())
                    .onFailure(context::fail);
        });
        router.get("/admin/captures/:id/report").handler(context -> {
            String id = captureId(context);
            dispatcher
                    .work(() -> captures.report(id))
                    .onComplete(page -> Page.sendReport(context.response(), page), context::fail);
        });
    }

    private static String captureId(RoutingContext context) {
        return requireNonNull(context.pathParam("id"));
    }

    private void health(RoutingContext context) {
        for (Hosted hosted : models.all()) {
            if (!hosted.model().isRunning()) {
                throw new ApiException(503, "model_stopped", "A model has stopped. Restart the server.");
            }
        }
        Responses.json(context.response(), new JsonObject().put("status", "ok"));
    }

    private static void refuse(RoutingContext context) {
        refuse(context, context.statusCode());
    }

    private static void refuse(RoutingContext context, int status) {
        HttpServerRequest request = context.request();
        String asked = ApiException.quote(request.method() + " " + request.path());
        Throwable failure = context.failure();
        ApiException error = failure instanceof ApiException own
                ? own
                : switch (status) {
                    case 400 -> new ApiException(400, null, "The request %s is malformed.".formatted(asked));
                    case 404 -> new ApiException(404, "unknown_url", "There is no route %s.".formatted(asked));
                    case 405 ->
                        new ApiException(405, "method_not_allowed", "%s needs another method.".formatted(asked));
                    default -> ApiException.failing(Objects.requireNonNullElseGet(failure, IllegalStateException::new));
                };
        Responses.error(context.response(), error);
    }
}
