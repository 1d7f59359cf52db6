package dev.lungo.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.LoadOptions;
import dev.lungo.tooling.Served;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A server in this JVM on a free loopback port, with the JDK's default client, which offers to upgrade to HTTP/2. */
final class TestServer implements AutoCloseable {
    static final Path LLAMA = Path.of(System.getProperty("lungo.root"), "fixtures", "models", "llama");
    static final String CHAT = "/v1/chat/completions";
    static final String COMPLETIONS = "/v1/completions";
    static final String HI = "'messages': [{'role': 'user', 'content': 'Hi'}]";
    static final ServerOptions OPEN =
            new ServerOptions("127.0.0.1", 0, Optional.empty(), List.of(), List.of(), Optional.empty(), false);

    record Answer(int status, HttpHeaders headers, String body) {
        JsonNode json() {
            assertThat(status).as(body).isBetween(200, 202);
            return JsonMapper.shared().readTree(body);
        }

        JsonNode choice() {
            return json().at("/choices/0");
        }

        List<JsonNode> events() {
            assertThat(headers.firstValue("Content-Type").orElseThrow())
                    .as(body)
                    .startsWith("text/event-stream");
            assertThat(body).endsWith("\n\ndata: [DONE]\n\n");
            return body.lines()
                    .filter(line -> line.startsWith("data: {"))
                    .map(line -> JsonMapper.shared().readTree(line.substring("data: ".length())))
                    .toList();
        }

        /** What the events have at this pointer into their choice. */
        List<JsonNode> streamed(String pointer) {
            return events().stream()
                    .map(event -> event.at("/choices/0" + pointer))
                    .filter(node -> !node.isMissingNode() && !node.isNull())
                    .toList();
        }

        String joined(String pointer) {
            return streamed(pointer).stream().map(JsonNode::stringValue).collect(Collectors.joining());
        }

        JsonNode assertError(int expectedStatus, String... words) {
            assertThat(status).as(body).isEqualTo(expectedStatus);
            JsonNode error = JsonMapper.shared().readTree(body).required("error");
            assertThat(error.propertyNames()).containsExactly("message", "type", "param", "code");
            assertThat(error.get("message").stringValue()).contains(words).doesNotContain("Exception");
            return error;
        }
    }

    final Server server;
    private final Map<String, Served> models = new LinkedHashMap<>();
    private final HttpClient client = HttpClient.newHttpClient();

    TestServer(Object model) {
        this(OPEN, LoadOptions.builder(), model);
    }

    /** The models are named m0, m1 and so on. */
    TestServer(ServerOptions options, LoadOptions.Builder load, Object... paths) {
        for (Object path : paths) {
            models.put("m" + models.size(), Served.load(path.toString(), load.build()));
        }
        server = Server.start(models, options);
    }

    /** JSON written with apostrophes for quotation marks. */
    static String quoted(String json) {
        return json.replace('\'', '"');
    }

    static JsonNode json(String json) {
        return JsonMapper.shared().readTree(quoted(json));
    }

    Answer chat(String members) {
        return post(CHAT, "{" + members + "}");
    }

    Answer complete(String members) {
        return post(COMPLETIONS, "{" + members + "}");
    }

    Answer post(String path, String json) {
        return send(request(path).POST(HttpRequest.BodyPublishers.ofString(quoted(json))));
    }

    Answer get(String path) {
        return send(request(path));
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(server.uri().resolve(path));
    }

    Answer send(HttpRequest.Builder request) {
        HttpResponse<String> response = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Answer(response.statusCode(), response.headers(), response.body());
    }

    /** Sends exactly this text, and leaves the connection to the caller. */
    Socket open(String text) throws IOException {
        Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), server.uri().getPort());
        socket.setSoTimeout(30_000);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    Socket begin(String members) throws IOException {
        String body = quoted("{" + members + "}");
        return open("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
                .formatted(COMPLETIONS, body.length(), body));
    }

    static int status(Socket socket) throws IOException {
        try (socket) {
            return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
        }
    }

    Served.Statistics statistics() {
        return models.get("m0").statistics();
    }

    void await(Predicate<Served.Statistics> condition) {
        until(() -> condition.test(statistics()));
    }

    static void until(BooleanSupplier condition) {
        for (int i = 0; !condition.getAsBoolean(); i++) {
            assertThat(i).as("waits").isLessThan(60_000);
            LockSupport.parkNanos(1_000_000);
        }
    }

    @Override
    public void close() {
        server.close();
        client.shutdownNow();
        models.values().forEach(Served::close);
    }
}
