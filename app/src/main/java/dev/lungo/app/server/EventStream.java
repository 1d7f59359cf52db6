package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.JsonObject;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.stream.Collectors;

/** Server-sent events. The head waits for the first of them, so that an early failure still has its status. */
final class EventStream {
    /** Proxies give up on a silent response, as that of a queued request is. */
    private static final long HEARTBEAT_MILLIS = 15_000;

    private static final long MAX_UNSENT_CHARACTERS = 16 << 20;

    private final RoutingContext context;
    private final HttpServerResponse response;
    private long unsent;
    private boolean spoke;

    EventStream(RoutingContext context) {
        this.context = context;
        response = context.response();
        long timer = context.vertx().setPeriodic(HEARTBEAT_MILLIS, _ -> {
            if (!spoke) {
                write(":\n\n");
            }
            spoke = false;
        });
        context.addEndHandler(_ -> context.vertx().cancelTimer(timer));
    }

    void send(List<JsonObject> events) {
        if (!events.isEmpty()) {
            write(events.stream().map(event -> "data: " + event + "\n\n").collect(Collectors.joining()));
        }
    }

    void end() {
        write("data: [DONE]\n\n");
        if (isOpen()) {
            response.end();
        }
    }

    void fail(ApiException error) {
        if (response.headWritten()) {
            send(List.of(error.json()));
            end();
        } else {
            Responses.error(response, error);
        }
    }

    private boolean isOpen() {
        return !response.closed() && !response.ended();
    }

    /** A client that does not read is dropped: the model does not wait for it, and its events would fill the heap. */
    private void write(String text) {
        if (unsent > MAX_UNSENT_CHARACTERS) {
            Connections.abort(context.request().connection());
        } else if (isOpen()) {
            if (!response.headWritten()) {
                response.setChunked(true)
                        .putHeader("Content-Type", "text/event-stream; charset=utf-8")
                        .putHeader("Cache-Control", "no-store")
                        .putHeader("X-Accel-Buffering", "no");
            }
            int length = text.length();
            spoke = true;
            unsent += length;
            response.write(text).onComplete(_ -> unsent -= length);
        }
    }
}
