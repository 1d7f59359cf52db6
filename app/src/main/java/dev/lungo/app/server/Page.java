package dev.lungo.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The page's files. They are read once, by name, so that no request's path ever reaches a file. */
final class Page {
    private static final List<String> FILES =
            List.of("page.css", "api.js", "chat.js", "markdown.js", "plots.js", "capture.js", "main.js", "icon.svg");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    /** A report has its scripts inline. The sandbox keeps them from the page's key and from the routes. */
    static final String REPORT_POLICY = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline';"
            + " style-src 'unsafe-inline'; frame-ancestors 'self'";

    private Page() {}

    static void addTo(Router router) {
        add(router, "/", "html", POLICY, own("index.html"));
        add(router, "/page/viewer.html", "html", REPORT_POLICY, own("viewer.html"));
        add(router, "/page/marked.js", "js", POLICY, marked());
        for (String name : FILES) {
            add(router, "/page/" + name, name.substring(name.indexOf('.') + 1), POLICY, own(name));
        }
    }

    static void sendReport(HttpServerResponse response, byte[] report) {
        send(response, "html", REPORT_POLICY, report);
    }

    private static void add(Router router, String path, String kind, String policy, byte[] content) {
        router.route(path)
                .method(HttpMethod.GET)
                .method(HttpMethod.HEAD)
                .handler(context -> send(context.response(), kind, policy, content));
    }

    private static void send(HttpServerResponse response, String kind, String policy, byte[] content) {
        response.putHeader("Content-Security-Policy", policy).putHeader("Referrer-Policy", "same-origin");
        Responses.send(response, requireNonNull(TYPES.get(kind)), Buffer.buffer(content));
    }

    private static byte[] own(String name) {
        return read(Page.class.getResourceAsStream("page/" + name), name);
    }

    private static byte[] marked() {
        ClassLoader loader = Page.class.getClassLoader();
        String about = new String(
                read(loader.getResourceAsStream("META-INF/maven/org.webjars.npm/marked/pom.properties"), "marked"),
                UTF_8);
        String version = about.replaceFirst("(?s).*\\bversion=(\\S+).*", "$1");
        return read(
                loader.getResourceAsStream("META-INF/resources/webjars/marked/" + version + "/lib/marked.esm.js"),
                "marked");
    }

    private static byte[] read(@Nullable InputStream resource, String name) {
        try (InputStream in = requireNonNull(resource, name)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
