package dev.lungo.app.server;

import static java.util.Objects.requireNonNull;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.ChatRoute;
import dev.lungo.app.server.api.CompletionRoute;
import dev.lungo.app.server.api.Fields;
import dev.lungo.app.server.api.JsonObject;
import dev.lungo.app.server.api.Order;
import dev.lungo.app.server.api.RetrievalRoutes;
import dev.lungo.app.server.api.TokenRoutes;
import dev.lungo.tooling.Served;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;

/** Which handler answers which request. Whatever takes time runs on a worker. */
final class Routes {
    private interface OrderReader {
        Order read(Fields request, Served model, String caller);
    }

    private interface RetrievalReader {
        RetrievalRoutes.Started start(Fields request, String name, Served model, String caller);
    }

    private final ServerOptions options;
    private final Models models;
    private final Metrics metrics;
    private final IdleTuner tuner;
    private final Captures captures;
    private final Executor workers;
    private final HeapBudget budget = new HeapBudget();

    Routes(
            ServerOptions options,
            Models models,
            Metrics metrics,
            IdleTuner tuner,
            Captures captures,
            Executor workers) {
        this.options = options;
        this.models = models;
        this.metrics = metrics;
        this.tuner = tuner;
        this.captures = captures;
        this.workers = workers;
    }

    Router router(Vertx vertx, Guard guard) {
        Router router = Router.router(vertx);
        router.route().handler(metrics::time).handler(guard::checkSite);
        router.route("/health").method(HttpMethod.GET).method(HttpMethod.HEAD).handler(this::health);
        Page.addTo(router);

        router.route().handler(guard::checkKey);
        router.post("/v1/chat/completions").handler(context -> generate(context, ChatRoute::read));
        router.post("/v1/completions").handler(context -> generate(context, CompletionRoute::read));
        router.post("/v1/embeddings").handler(context -> retrieve(context, RetrievalRoutes::embed));
        router.post("/v1/rerank").handler(context -> retrieve(context, RetrievalRoutes::rerank));
        router.get("/v1/models").handler(context -> Responses.json(context.response(), models.list()));
        router.getWithRegex("/v1/models/(?<name>.+)")
                .handler(context -> Responses.json(
                        context.response(), models.describe(models.named(requireNonNull(context.pathParam("name"))))));
        router.post("/tokenize").handler(context -> answer(context, TokenRoutes::tokenize));
        router.post("/detokenize").handler(context -> answer(context, TokenRoutes::detokenize));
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
                .handler(context -> Bodies.read(context, share(context))
                        .compose(body -> work(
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
            work(() -> captures.report(id))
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

    private void generate(RoutingContext context, OrderReader reader) {
        tuner.beginWork();
        context.addEndHandler(_ -> tuner.endWork());
        Context loop = context.vertx().getOrCreateContext();
        String caller = context.request().remoteAddress().hostAddress();
        HeapBudget.Share share = share(context);
        Bodies.read(context, share)
                .compose(body -> work(() -> {
                    if (!context.response().closed()) {
                        Fields request = Fields.parse(body);
                        Hosted hosted = models.of(request);
                        hosted.model().requireRoom();
                        Order order = reader.read(request, hosted.model(), caller);
                        share.addHeap(order.prompts().getFirst().constraintBytes());
                        new Exchange(
                                        context,
                                        loop,
                                        hosted,
                                        options.requestTimeout()
                                                .map(order::within)
                                                .orElse(order))
                                .start();
                    }
                    return true;
                }))
                .onFailure(context::fail);
    }

    private void retrieve(RoutingContext context, RetrievalReader reader) {
        tuner.beginWork();
        context.addEndHandler(_ -> tuner.endWork());
        Context loop = context.vertx().getOrCreateContext();
        String caller = context.request().remoteAddress().hostAddress();
        Bodies.read(context, share(context))
                .compose(body -> work(() -> {
                    Fields request = Fields.parse(body);
                    Hosted hosted = models.of(request);
                    hosted.model().requireRoom();
                    return reader.start(request, hosted.name(), hosted.model(), caller);
                }))
                .compose(started -> {
                    context.addEndHandler(_ -> started.rows().cancel().run());
                    if (context.response().closed()) {
                        started.rows().cancel().run();
                    }
                    Future<List<float[]>> outcome =
                            Future.fromCompletionStage(started.rows().outcome(), loop);
                    return options.requestTimeout()
                            .map(limit -> outcome.timeout(limit.toMillis(), TimeUnit.MILLISECONDS))
                            .orElse(outcome)
                            .recover(failure -> Future.failedFuture(
                                    failure instanceof TimeoutException
                                            ? new ApiException(
                                                    408, "timeout", "The texts were not read in the time allowed.")
                                            : ApiException.failing(failure)))
                            .compose(rows -> work(() ->
                                    Buffer.buffer(started.response().apply(rows).toString())));
                })
                .onComplete(json -> Responses.send(context.response(), Responses.JSON, json), context::fail);
    }

    /** A request keeps what it was read into until its reply ends. */
    private HeapBudget.Share share(RoutingContext context) {
        HeapBudget.Share share = budget.open();
        context.addEndHandler(_ -> share.release());
        return share;
    }

    private void answer(RoutingContext context, BiFunction<Fields, Served, JsonObject> route) {
        Bodies.read(context, share(context))
                .compose(body -> work(() -> {
                    Fields request = Fields.parse(body);
                    return Buffer.buffer(
                            route.apply(request, models.of(request).model()).toString());
                }))
                .onComplete(json -> Responses.send(context.response(), Responses.JSON, json), context::fail);
    }

    /** Its outcome comes back on the event loop. */
    private <T> Future<T> work(Callable<T> work) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        workers.execute(() -> {
            try {
                outcome.complete(work.call());
            } catch (Exception | OutOfMemoryError | StackOverflowError e) {
                outcome.completeExceptionally(ApiException.refusing(e));
            }
        });
        return Future.fromCompletionStage(outcome, requireNonNull(Vertx.currentContext()));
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
