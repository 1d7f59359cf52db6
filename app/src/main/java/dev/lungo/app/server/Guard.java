package dev.lungo.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.app.server.api.ApiException;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decides who may call. A web page can reach a loopback server, by its address or by a name that was pointed at it. */
final class Guard {
    private static final Pattern AUTHORITY = Pattern.compile("(\\[[0-9a-f:.]+]|[\\w.-]+?)\\.?(:\\d{0,5})?");
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[.*");
    private static final Pattern HEADER_NAMES = Pattern.compile("[\\w, -]*");
    private static final String BEARER = "Bearer ";

    private final ServerOptions options;
    private final boolean onLoopback;

    Guard(ServerOptions options, boolean onLoopback) {
        this.options = options;
        this.onLoopback = onLoopback;
    }

    void checkSite(RoutingContext context) {
        HttpServerRequest request = context.request();
        String host = Objects.requireNonNullElse(request.getHeader("Host"), "localhost")
                .toLowerCase(Locale.ROOT);
        if (!isOurs(host)) {
            throw new ApiException(
                    403,
                    "host_not_allowed",
                    "This server does not answer to the name %s. Start it with --allowed-host."
                            .formatted(ApiException.quote(host)));
        }
        String origin = request.getHeader("Origin");
        if (origin == null || origin.equalsIgnoreCase("http://" + host) || origin.equalsIgnoreCase("https://" + host)) {
            context.next();
        } else if (options.allowedOrigins().stream()
                .anyMatch(each -> each.equals("*") || each.equalsIgnoreCase(origin))) {
            admit(context, origin);
        } else {
            throw new ApiException(
                    403,
                    "origin_not_allowed",
                    "Pages from %s may not call this server. Start it with --allowed-origin."
                            .formatted(ApiException.quote(origin)));
        }
    }

    void checkKey(RoutingContext context) {
        String given = Objects.requireNonNullElse(context.request().getHeader("Authorization"), "");
        boolean isBearer = given.regionMatches(true, 0, BEARER, 0, BEARER.length());
        // Its time depends only on the length of the first array.
        if (options.apiKey().isPresent()
                && !(isBearer
                        && MessageDigest.isEqual(
                                given.substring(BEARER.length()).strip().getBytes(UTF_8),
                                options.apiKey().get().getBytes(UTF_8)))) {
            throw new ApiException(
                    401,
                    "invalid_api_key",
                    isBearer
                            ? "The API key is wrong."
                            : "This server needs its API key, as 'Authorization: Bearer KEY'.");
        }
        context.next();
    }

    /** A server that is open to the network cannot know its names, unless it is told them. */
    private boolean isOurs(String authority) {
        Matcher parts = AUTHORITY.matcher(authority);
        if (!parts.matches()) {
            return false;
        }
        String name = parts.group(1);
        return LOOPBACK.matcher(name).matches()
                || name.equalsIgnoreCase(options.host())
                || options.allowedHosts().stream().anyMatch(each -> each.equals("*") || each.equalsIgnoreCase(name))
                || (!onLoopback
                        && (options.allowedHosts().isEmpty()
                                || ADDRESS.matcher(name).matches()));
    }

    private static void admit(RoutingContext context, String origin) {
        HttpServerResponse response = context.response()
                .putHeader("Access-Control-Allow-Origin", origin)
                .putHeader("Access-Control-Expose-Headers", "Retry-After, X-Should-Retry")
                .putHeader("Vary", "Origin");
        if (!context.request().method().equals(HttpMethod.OPTIONS)) {
            context.next();
            return;
        }
        String headers = context.request().getHeader("Access-Control-Request-Headers");
        if (headers != null && HEADER_NAMES.matcher(headers).matches()) {
            response.putHeader("Access-Control-Allow-Headers", headers);
        }
        response.putHeader("Access-Control-Allow-Methods", "GET, POST")
                .putHeader("Access-Control-Max-Age", "600")
                .setStatusCode(204)
                .end();
    }
}
