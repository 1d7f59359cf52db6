package dev.lungo.app.server.api;

import dev.lungo.ContextLengthException;
import dev.lungo.LungoException;
import dev.lungo.QueueFullException;
import dev.lungo.tooling.JsonObject;
import org.jspecify.annotations.Nullable;

/** A refusal or failure, as OpenAI's API words one. */
public final class ApiException extends RuntimeException {
    private static final int MAX_QUOTED = 100;

    private final int status;
    private final @Nullable String code;
    private final @Nullable String parameter;

    public ApiException(int status, @Nullable String code, String message) {
        this(status, code, null, message);
    }

    ApiException(int status, @Nullable String code, @Nullable String parameter, String message) {
        this(status, code, parameter, message, null);
    }

    ApiException(
            int status, @Nullable String code, @Nullable String parameter, String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
        this.status = status;
        this.code = code;
        this.parameter = parameter;
    }

    /** What was thrown while a request was read and checked, which is mostly the request's fault. */
    public static ApiException refusing(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return switch (failure) {
            case ContextLengthException _ -> new ApiException(400, "context_length_exceeded", message);
            case QueueFullException _ -> new ApiException(429, "queue_full", message);
            case LungoException _ -> new ApiException(400, null, message);
            case IllegalStateException _ -> stopped(failure);
            default -> failing(failure);
        };
    }

    /** What ended a reply that had begun. A constraint can still turn out to be unusable then. */
    public static ApiException failing(Throwable failure) {
        return switch (failure) {
            case ApiException own -> own;
            case IllegalArgumentException _ -> new ApiException(400, null, String.valueOf(failure.getMessage()));
            case LungoException _ -> new ApiException(500, "reply_failed", String.valueOf(failure.getMessage()));
            case OutOfMemoryError _ ->
                new ApiException(
                        503, "out_of_memory", "The server ran out of memory. Try again later, or ask for less.");
            default -> {
                System.getLogger("dev.lungo").log(System.Logger.Level.ERROR, "A request failed.", failure);
                yield new ApiException(500, null, "The server failed unexpectedly: " + failure);
            }
        };
    }

    public static ApiException stopped(Throwable why) {
        return new ApiException(503, "model_stopped", String.valueOf(why.getMessage()));
    }

    /** A client's text, short enough for a message. */
    public static String quote(String text) {
        return "'" + (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text) + "'";
    }

    public int status() {
        return status;
    }

    public JsonObject json() {
        String type = switch (status) {
            case 401 -> "authentication_error";
            case 403 -> "permission_error";
            case 429 -> "rate_limit_error";
            default -> status < 500 ? "invalid_request_error" : "server_error";
        };
        JsonObject error = new JsonObject()
                .put("message", getMessage())
                .put("type", type)
                .put("param", parameter)
                .put("code", code);
        return new JsonObject().put("error", error);
    }
}
