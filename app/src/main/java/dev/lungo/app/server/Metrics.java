package dev.lungo.app.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.TimeUnit;

/** The server's own meters, and the page on which Prometheus reads all of them. */
final class Metrics implements AutoCloseable {
    /** What Prometheus users know from nginx: the client left first. */
    private static final int ABANDONED = 499;

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Metrics() {
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    MeterRegistry registry() {
        return registry;
    }

    /** The label is the route's own path, so that clients cannot add series. */
    void time(RoutingContext context) {
        long startNanos = System.nanoTime();
        context.addEndHandler(outcome -> {
            Route route = context.currentRoute();
            int status = outcome.succeeded() ? context.response().getStatusCode() : ABANDONED;
            Timer.builder("lungo.http.request")
                    .description("From a request's head to its response's end")
                    .tag("route", route == null || route.getPath() == null ? "other" : route.getPath())
                    .tag("status", Integer.toString(status))
                    .serviceLevelObjectives(ModelMetrics.BUCKETS)
                    .register(registry)
                    .record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
        });
        context.next();
    }

    void scrape(RoutingContext context) {
        Responses.send(
                context.response(), "text/plain; version=0.0.4; charset=utf-8", Buffer.buffer(registry.scrape()));
    }

    @Override
    public void close() {
        registry.close();
    }
}
