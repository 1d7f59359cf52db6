package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.tooling.JsonObject;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.stream.Collectors;

/** Server-sent events. The head waits for the first of them, so that an early failure still has its status. */
final class EventStream {
    /** Proxies give up on a silent response, as that of a queued request is. */
    private static final long HEARTBEAT_MILLIS = 15_000;

    private static final long MAX_UNSENT_CHARACTERS = 16 << 20;

    /** One event, such as a scored prompt, may be larger than that. */
    private static final long CATCH_UP_NANOS = 5_000_000_000L;

    private final HttpServerResponse response;
    private long unsent;
    private long keptUpNanos;
    private boolean spoke;

    EventStream(RoutingContext context) {
        response = context.response();
        long timer = context.vertx().setPeriodic(HEARTBEAT_MILLIS, _ -> {
            if (!spoke) {
                write(":\n\n");
            }
            spoke = false;
        });
        context.addEndHandler(_ -> context.vertx().cancelTimer(timer));
    }

    /** The model does not wait for a client that stops reading, so its events would fill the heap. */
    void requireReader() {
        long now = System.nanoTime();
        if (unsent <= MAX_UNSENT_CHARACTERS) {
            keptUpNanos = now;
        } else if (now - keptUpNanos > CATCH_UP_NANOS) {
            throw new ApiException(408, "client_too_slow", "The reply was ended, because it was not being read.");
        }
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

    private void write(String text) {
        if (isOpen()) {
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
