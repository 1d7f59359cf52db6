package dev.lungo.app.server;

import static java.util.Objects.requireNonNull;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.Fields;
import dev.lungo.app.server.api.Order;
import dev.lungo.app.server.api.RetrievalRoutes;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Served;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;

/** Reads a request's body, and hands it to its route on a worker, so that the event loop never waits. */
final class Dispatcher {
    interface OrderReader {
        Order read(Fields request, Served model, String caller);
    }

    interface RetrievalReader {
        RetrievalRoutes.Started start(Fields request, String name, Served model, String caller);
    }

    private record Reading(Hosted hosted, RetrievalRoutes.Started started) {}

    private final Optional<Duration> requestTimeout;
    private final Models models;
    private final IdleTuner tuner;
    private final Executor workers;
    private final HeapBudget budget = new HeapBudget();

    Dispatcher(Optional<Duration> requestTimeout, Models models, IdleTuner tuner, Executor workers) {
        this.requestTimeout = requestTimeout;
        this.models = models;
        this.tuner = tuner;
        this.workers = workers;
    }

    void generate(RoutingContext context, OrderReader reader) {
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
                                        requestTimeout.map(order::within).orElse(order))
                                .start();
                    }
                    return true;
                }))
                .onFailure(context::fail);
    }

    void retrieve(RoutingContext context, RetrievalReader reader) {
        tuner.beginWork();
        context.addEndHandler(_ -> tuner.endWork());
        Context loop = context.vertx().getOrCreateContext();
        String caller = context.request().remoteAddress().hostAddress();
        body(context)
                .compose(body -> work(() -> {
                    Fields request = Fields.parse(body);
                    Hosted hosted = models.of(request);
                    hosted.model().requireRoom();
                    return new Reading(hosted, reader.start(request, hosted.name(), hosted.model(), caller));
                }))
                .compose(reading -> {
                    RetrievalRoutes.Started started = reading.started();
                    context.addEndHandler(_ -> started.rows().cancel().run());
                    if (context.response().closed()) {
                        started.rows().cancel().run();
                    }
                    Future<List<float[]>> outcome =
                            Future.fromCompletionStage(started.rows().outcome(), loop);
                    return requestTimeout
                            .map(limit -> outcome.timeout(limit.toMillis(), TimeUnit.MILLISECONDS))
                            .orElse(outcome)
                            .recover(failure -> Future.failedFuture(
                                    failure instanceof TimeoutException
                                            ? new ApiException(
                                                    408, "timeout", "The texts were not read in the time allowed.")
                                            : reading.hosted().failed(failure)))
                            .compose(rows -> work(() ->
                                    Buffer.buffer(started.response().apply(rows).toString())));
                })
                .onComplete(json -> Responses.send(context.response(), Responses.JSON, json), context::fail);
    }

    void answer(RoutingContext context, BiFunction<Fields, Served, JsonObject> route) {
        body(context)
                .compose(body -> work(() -> {
                    Fields request = Fields.parse(body);
                    return Buffer.buffer(
                            route.apply(request, models.of(request).model()).toString());
                }))
                .onComplete(json -> Responses.send(context.response(), Responses.JSON, json), context::fail);
    }

    Future<byte[]> body(RoutingContext context) {
        return Bodies.read(context, share(context));
    }

    /** Its outcome comes back on the event loop. */
    <T> Future<T> work(Callable<T> work) {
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

    /** A request keeps what it was read into until its reply ends. */
    private HeapBudget.Share share(RoutingContext context) {
        HeapBudget.Share share = budget.open();
        context.addEndHandler(_ -> share.release());
        return share;
    }
}
