package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.math.BigInteger;
import java.util.Objects;
import java.util.function.Function;

/** Reads requests' bodies within a limit for each and one for all. The event loop only. */
final class Bodies {
    static final int MAX_BYTES = 16 << 20;
    private static final int PATIENCE_SECONDS = 60;

    /** Parsed JSON can take many times the room of its text. */
    private final long budgetBytes = Math.clamp(Runtime.getRuntime().maxMemory() / 32, MAX_BYTES, 256 << 20);

    private long heldBytes;

    /** Has {@code reader} use the body, which counts against the budget until the reader's future completes. */
    <T> Future<T> read(RoutingContext context, Function<byte[], Future<T>> reader) {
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
        request.handler(more -> append(body, more, whole))
                .exceptionHandler(_ -> whole.tryFail(new ApiException(400, null, "The body broke off.")))
                .endHandler(_ -> whole.tryComplete(body.getBytes()))
                .resume();
        return whole.future()
                .andThen(_ -> {
                    context.vertx().cancelTimer(timer);
                    // The request lives as long as its reply, and must not keep the body.
                    request.handler(null).exceptionHandler(null).endHandler(null);
                })
                .compose(reader)
                .andThen(_ -> heldBytes -= body.length());
    }

    private void append(Buffer body, Buffer more, Promise<byte[]> whole) {
        if (body.length() + more.length() > MAX_BYTES) {
            whole.tryFail(tooLarge());
        } else if (heldBytes + more.length() > budgetBytes) {
            whole.tryFail(
                    new ApiException(429, "queue_full", "Too many large requests are being read. Try again later."));
        } else {
            body.appendBuffer(more);
            heldBytes += more.length();
        }
    }

    private static ApiException tooLarge() {
        return new ApiException(
                413, "request_too_large", "The body has more than the %d MB allowed.".formatted(MAX_BYTES >> 20));
    }
}
