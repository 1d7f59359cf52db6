package dev.lungo.app.server;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.ext.web.RoutingContext;
import java.util.IdentityHashMap;
import java.util.concurrent.TimeUnit;

/** Closes connections on which nothing is being asked. A reply may be silent for longer. The event loop only. */
final class Connections {
    private static final long IDLE_MILLIS = 600_000;
    private static final long NO_TIMER = -1;

    private final Vertx vertx;
    private final IdentityHashMap<HttpConnection, Long> timers = new IdentityHashMap<>();

    Connections(Vertx vertx) {
        this.vertx = vertx;
    }

    /** A plain close would wait for the client to read all that has been written. */
    static void abort(HttpConnection connection) {
        connection.shutdown(0, TimeUnit.SECONDS);
    }

    void opened(HttpConnection connection) {
        timers.put(connection, NO_TIMER);
        watch(connection, true);
        connection.closeHandler(_ -> {
            watch(connection, false);
            timers.remove(connection);
        });
    }

    void asked(RoutingContext context) {
        HttpConnection connection = context.request().connection();
        watch(connection, false);
        context.addEndHandler(_ -> watch(connection, true));
        context.next();
    }

    private void watch(HttpConnection connection, boolean idle) {
        timers.computeIfPresent(connection, (_, timer) -> {
            vertx.cancelTimer(timer);
            return idle ? vertx.setTimer(IDLE_MILLIS, _ -> abort(connection)) : NO_TIMER;
        });
    }
}
