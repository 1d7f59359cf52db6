package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.math.BigInteger;
import java.util.Objects;

/** Reads requests' bodies within limits of size and time. The event loop only. */
final class Bodies {
    static final int MAX_BYTES = 16 << 20;
    private static final int PATIENCE_SECONDS = 60;

    private Bodies() {}

    static Future<byte[]> read(RoutingContext context, HeapBudget.Share share) {
        HttpServerRequest request = context.request();
        String declared = Objects.requireNonNullElse(request.getHeader("Content-Length"), "0");
        if (new BigInteger(declared.strip()).compareTo(BigInteger.valueOf(MAX_BYTES)) > 0) {
            return Future.failedFuture(tooLarge());
        }
        String encoding = request.getHeader("Content-Encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            return Future.failedFuture(new ApiException(415, null, "This server does not take compressed bodies."));
        }
        if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
            context.response().writeContinue();
        }
        Buffer body = Buffer.buffer();
        Promise<byte[]> whole = Promise.promise();
        long timer = context.vertx()
                .setTimer(
                        1000L * PATIENCE_SECONDS,
                        _ -> whole.tryFail(new ApiException(
                                408,
                                "body_timeout",
                                "The body did not arrive within %d seconds.".formatted(PATIENCE_SECONDS))));
        request.handler(more -> append(body, more, share, whole))
                .exceptionHandler(_ -> whole.tryFail(new ApiException(400, null, "The body broke off.")))
                .endHandler(_ -> whole.tryComplete(body.getBytes()))
                .resume();
        return whole.future().andThen(_ -> {
            context.vertx().cancelTimer(timer);
            // The request lives as long as its reply, and must not keep the body.
            request.handler(null).exceptionHandler(null).endHandler(null);
        });
    }

    private static void append(Buffer body, Buffer more, HeapBudget.Share share, Promise<byte[]> whole) {
        try {
            if (body.length() + more.length() > MAX_BYTES) {
                throw tooLarge();
            }
            share.add(more.length());
            body.appendBuffer(more);
        } catch (ApiException e) {
            whole.tryFail(e);
        }
    }

    private static ApiException tooLarge() {
        return new ApiException(
                413, "request_too_large", "The body has more than the %d MB allowed.".formatted(MAX_BYTES >> 20));
    }
}
