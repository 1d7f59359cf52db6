package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import dev.lungo.tooling.JsonObject;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;

/** Sends whole responses. A client that has left is no error. */
final class Responses {
    static final String JSON = "application/json";

    private Responses() {}

    static void send(HttpServerResponse response, String type, Buffer body) {
        if (!response.closed() && !response.headWritten()) {
            response.putHeader("Content-Type", type)
                    .putHeader("X-Content-Type-Options", "nosniff")
                    .putHeader("Cache-Control", "no-store")
                    .end(body);
        }
    }

    static void json(HttpServerResponse response, JsonObject json) {
        send(response, JSON, Buffer.buffer(json.toString()));
    }

    static void error(HttpServerResponse response, ApiException error) {
        if (response.closed() || response.headWritten()) {
            return;
        }
        switch (error.status()) {
            case 401 -> response.putHeader("WWW-Authenticate", "Bearer");
            // OpenAI's clients would otherwise ask twice more, to the same end.
            case 408, 409 -> response.putHeader("X-Should-Retry", "false");
            case 429, 503 -> response.putHeader("Retry-After", "1");
            default -> {}
        }
        json(response.setStatusCode(error.status()), error.json());
    }
}
