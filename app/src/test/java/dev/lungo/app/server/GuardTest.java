package dev.lungo.app.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.LoadOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardTest {
    private static final String KEY = "Bearer secret";
    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(
                new ServerOptions(
                        "127.0.0.1",
                        0,
                        Optional.of("secret"),
                        List.of("llm.example"),
                        List.of("https://app.example"),
                        Optional.empty(),
                        false),
                LoadOptions.builder(),
                TestServer.LLAMA);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static int status(String head) throws IOException {
        return TestServer.status(server.open(head.replace("\n", "\r\n") + "\r\n\r\n"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/v1/models",
                "/v1/chat/completions",
                "/tokenize",
                "/metrics",
                "/admin/captures",
                "/admin/captures/1/trace",
                "/page/../metrics",
                "/health/../metrics",
                "/page/%2e%2e/metrics",
                "//metrics",
                "/absent"
            })
    void theKeyGuardsEveryOtherRoute(String path) throws IOException {
        for (String method : List.of("GET", "POST")) {
            for (String key : List.of("", "Bearer", "Bearer secre", "Bearer secret2", "Basic secret", "secret")) {
                assertThat(status("%s %s HTTP/1.1\nHost: localhost\nAuthorization: %s".formatted(method, path, key)))
                        .isEqualTo(401);
            }
        }
    }

    @Test
    void healthAndThePageNeedNoKey() {
        assertThat(List.of("/health", "/", "/page/main.js", "/page/marked.js"))
                .allMatch(path -> server.get(path).status() == 200);
        server.get("/metrics").assertError(401, "API key");
        assertThat(server.send(server.request("/metrics").header("Authorization", KEY))
                        .status())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:1, 200",
        "127.0.0.1, 200",
        "[::1]:80, 200",
        "LLM.example:443, 200",
        "evil.example, 403",
        "localhost.evil.example, 403",
        "127.0.0.1.evil.example, 403",
        "10.0.0.1, 403"
    })
    void onlyItsOwnNamesAreAnswered(String host, int expected) throws IOException {
        assertThat(status("GET /health HTTP/1.1\nHost: " + host)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "http://localhost:7, 200",
        "https://app.example, 200",
        "http://localhost:8, 403",
        "https://app.example.evil.example, 403",
        "null, 403"
    })
    void onlyItsOwnAndAllowedPagesMayCall(String origin, int expected) throws IOException {
        assertThat(status("GET /health HTTP/1.1\nHost: localhost:7\nOrigin: " + origin))
                .isEqualTo(expected);
    }

    @Test
    void anAllowedPagesPreflightNeedsNoKey() {
        TestServer.Answer answer = server.send(server.request(TestServer.CHAT)
                .method("OPTIONS", HttpRequest.BodyPublishers.noBody())
                .headers(
                        "Origin",
                        "https://app.example",
                        "Access-Control-Request-Headers",
                        "authorization, content-type"));
        assertThat(answer.status()).isEqualTo(204);
        assertThat(answer.headers().firstValue("Access-Control-Allow-Origin")).hasValue("https://app.example");
        assertThat(answer.headers().firstValue("Access-Control-Allow-Headers")).hasValue("authorization, content-type");
    }

    @Test
    void aLargeBodyIsRefusedBeforeItIsSent() throws IOException {
        assertThat(status("POST /tokenize HTTP/1.1\nHost: localhost\nAuthorization: " + KEY
                        + "\nContent-Length: 16777217"))
                .isEqualTo(413);
    }

    @Test
    void largeChunkedAndDeepBodiesAreRefusedAndGiveTheirRoomBack() {
        for (int i = 0; i < 18; i++) {
            server.send(post(HttpRequest.BodyPublishers.ofInputStream(
                            () -> new ByteArrayInputStream(new byte[17 << 20]))))
                    .assertError(413, "16 MB");
        }
        server.send(post(HttpRequest.BodyPublishers.ofString("{\"a\":" + "[".repeat(100_000))))
                .assertError(400, "200");
        assertThat(server.send(post(HttpRequest.BodyPublishers.ofString("{\"prompt\": \"a\"}")))
                        .status())
                .isEqualTo(200);
    }

    @Test
    void brokenHttpIsA4xx() throws IOException {
        String head = " HTTP/1.1\nHost: localhost\nAuthorization: " + KEY;
        for (String request : List.of(
                "nonsense",
                "GET /%zz" + head,
                "GET /v1/models/%zz" + head,
                "GET /admin/captures/1?a=%zz" + head,
                "GET *" + head,
                "GET /health HTTP/1.1",
                "GET /health HTTP/1.1\nHost: a b:c",
                "POST /tokenize" + head + "\nContent-Length: -1",
                "POST /tokenize" + head + "\nContent-Encoding: gzip",
                "GET /" + "a".repeat(9000) + head,
                "DELETE /v1/models" + head)) {
            assertThat(status(request)).as(request).isBetween(400, 499);
        }
    }

    private static HttpRequest.Builder post(HttpRequest.BodyPublisher body) {
        return server.request("/tokenize").header("Authorization", KEY).POST(body);
    }
}
