package dev.lungo.app.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.LoadOptions;
import dev.lungo.testing.ScriptedModel;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Clients that leave, full queues, deadlines and drains, on a model that never ends its reply. */
class LifeCycleTest {
    private static final String ENDLESS = "'prompt': 'x', 'max_tokens': 1000000, 'speculation': false";
    private static final String BRIEF = "'prompt': 'x', 'max_tokens': 3";

    @TempDir
    Path folder;

    private TestServer start(ServerOptions options, int parallel) throws IOException {
        Path model = ScriptedModel.write(folder, ScriptedModel.CHAT_ML, "tick ", "tock ", "tick ");
        return new TestServer(
                options,
                LoadOptions.builder()
                        .parallel(parallel)
                        .maxQueue(1)
                        .stepTokens(16)
                        .threads(1),
                model);
    }

    private static void assertIdleAndSound(TestServer server) {
        server.await(now -> now.running() + now.waiting() + now.usedPages() == 0);
        assertThat(server.complete(BRIEF).choice().get("text").stringValue()).isEqualTo("tick tock tick ");
    }

    private static void assertCancelled(TestServer server, int replies) {
        TestServer.until(() -> server.get("/metrics")
                .body()
                .contains("lungo_replies_total{finish_reason=\"cancelled\",model=\"m0\"} " + replies + ".0"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aClientThatLeavesTakesOnlyItsOwnWorkAlong(boolean streams) throws IOException {
        try (TestServer server = start(TestServer.OPEN, 2)) {
            try (Socket _ = server.begin(ENDLESS)) {
                try (Socket _ = server.begin(ENDLESS + ", 'stream': " + streams)) {
                    server.await(now -> now.running() == 2);
                    try (Socket _ = server.begin(ENDLESS + ", 'stream': " + streams)) {
                        server.await(now -> now.waiting() == 1);
                    }
                    assertCancelled(server, 1);
                    assertThat(server.statistics().running()).isEqualTo(2);
                }
                assertCancelled(server, 2);
                server.await(now -> now.running() == 1);
            }
            assertCancelled(server, 3);
            assertIdleAndSound(server);
        }
    }

    @Test
    void aClientThatLeavesInItsPromptStopsTheRestOfIt() throws IOException {
        try (TestServer server = start(TestServer.OPEN, 1)) {
            try (Socket _ = server.begin("'prompt': '" + "x".repeat(130_000) + "'")) {
                server.await(now -> now.computedPromptTokens() > 0);
            }
            assertCancelled(server, 1);
            assertThat(server.statistics().computedPromptTokens()).isLessThan(130_000);
            assertIdleAndSound(server);
        }
    }

    @Test
    void aClientThatStopsReadingLosesItsReply() throws IOException {
        try (TestServer server = start(TestServer.OPEN, 8);
                Socket _ = server.begin(ENDLESS + ", 'stream': true, 'logprobs': 20, 'n': 8")) {
            assertCancelled(server, 8);
            assertIdleAndSound(server);
        }
    }

    @Test
    void aFullQueueIsA429() throws IOException {
        try (TestServer server = start(TestServer.OPEN, 1)) {
            try (Socket _ = server.begin(ENDLESS + ", 'n': 2")) {
                server.await(now -> now.running() + now.waiting() == 2);
                TestServer.Answer answer = server.complete(BRIEF + ", 'stream': true");
                answer.assertError(429, "queue is full");
                assertThat(answer.headers().firstValue("Retry-After")).isPresent();
            }
            assertIdleAndSound(server);
            server.complete(BRIEF + ", 'n': 3").assertError(400, "2 at most");
        }
    }

    @Test
    void theShorterOfTheRequestsAndTheServersDeadlineEndsAReply() throws IOException {
        ServerOptions limited = new ServerOptions(
                "127.0.0.1", 0, Optional.empty(), List.of(), List.of(), Optional.of(Duration.ofSeconds(1)), false);
        try (TestServer server = start(limited, 1)) {
            server.complete(BRIEF + ", 'timeout': 1e-6").assertError(408, "time allowed");
            List<JsonNode> events = server.complete(ENDLESS + ", 'timeout': 1e9, 'stream': true")
                    .events();
            assertThat(events.getLast().at("/error/code").stringValue()).isEqualTo("timeout");
            assertIdleAndSound(server);
        }
    }

    @Test
    void aDrainFinishesWhatItCanAndFailsTheRestInWords() throws IOException {
        try (TestServer server = start(TestServer.OPEN, 2)) {
            CompletableFuture<TestServer.Answer> endless =
                    CompletableFuture.supplyAsync(() -> server.complete(ENDLESS), Thread::startVirtualThread);
            CompletableFuture<TestServer.Answer> finite = CompletableFuture.supplyAsync(
                    () -> server.complete(ENDLESS.replace("1000000", "2000")), Thread::startVirtualThread);
            server.await(now -> now.running() == 2 || finite.isDone());
            server.server.drain(Duration.ofSeconds(3));
            assertThat(finite.join().choice().get("text").stringValue()).isEqualTo("tick tock ".repeat(1000));
            endless.join().assertError(503, "closed");
            assertThatThrownBy(() -> server.open("")).isInstanceOf(ConnectException.class);
        }
    }

    @Test
    void textsThatADrainCutsOffGetA503Too() {
        Path embedder =
                TestServer.LLAMA.resolve("../../retrieval/bert-embedder").normalize();
        LoadOptions.Builder slow =
                LoadOptions.builder().isa("scalar").threads(1).parallel(1);
        String texts = String.join(", ", Collections.nCopies(2048, "'" + "the sky ".repeat(300) + "'"));
        try (TestServer server = new TestServer(TestServer.OPEN, slow, embedder)) {
            CompletableFuture<TestServer.Answer> answer = CompletableFuture.supplyAsync(
                    () -> server.post("/v1/embeddings", "{'truncate': true, 'input': [" + texts + "]}"),
                    Thread::startVirtualThread);
            server.await(now -> now.steps() > 0);
            server.server.drain(Duration.ZERO);
            answer.join().assertError(503, "closed");
        }
    }

    @Test
    void aTakenPortIsNamed() throws IOException {
        try (TestServer server = start(TestServer.OPEN, 1)) {
            int port = server.server.uri().getPort();
            ServerOptions same = new ServerOptions(
                    "127.0.0.1", port, Optional.empty(), List.of(), List.of(), Optional.empty(), false);
            assertThatThrownBy(() -> Server.requireFreePort(same)).hasMessageContainingAll("port " + port, "--port");
            assertThatThrownBy(() -> Server.start(Map.of(), same)).hasMessageContainingAll("port " + port, "--port");
        }
    }

    @Test
    void missedPlansAreTunedWhileIdle() {
        ServerOptions tuning =
                new ServerOptions("127.0.0.1", 0, Optional.empty(), List.of(), List.of(), Optional.empty(), true);
        try (TestServer server =
                new TestServer(tuning, LoadOptions.builder().planStore(folder.resolve("plans")), TestServer.LLAMA)) {
            JsonNode before = server.complete(BRIEF + ", 'seed': 1").choice();
            assertThat(server.statistics().planMisses()).isPositive();
            Pattern tuned = Pattern.compile("lungo_plans_tuned_total\\{model=\"m0\"} [1-9]");
            TestServer.until(() -> tuned.matcher(server.get("/metrics").body()).find());
            assertThat(server.complete(BRIEF + ", 'seed': 1").choice()).isEqualTo(before);
        }
    }

    @Test
    void aCaptureGivesATraceAndAReport() throws IOException {
        try (TestServer server = start(TestServer.OPEN, 1);
                Socket _ = server.begin(ENDLESS)) {
            String capture = "/admin/captures/"
                    + server.post("/admin/captures", "{'duration_ms': 600000}")
                            .json()
                            .get("id")
                            .stringValue();
            server.post("/admin/captures", "").assertError(409, "only one");
            server.get(capture + "/trace").assertError(409, "no trace");
            TestServer.until(() -> server.get(capture).body().contains("collecting"));
            long steps = server.statistics().steps();
            server.await(now -> now.steps() > steps + 2);
            server.post(capture + "/stop", "");
            TestServer.until(() -> server.get(capture).body().contains("written"));
            try (InputStream trace = new GZIPInputStream(
                    server.server.uri().resolve(capture + "/trace").toURL().openStream())) {
                assertThat(JsonMapper.shared()
                                .readTree(trace)
                                .get("traceEvents")
                                .findValuesAsString("cat"))
                        .contains("kernel");
            }
            assertThat(server.get(capture + "/report").body()).contains("Roofline", "blk.0.attend");
            server.get("/admin/captures/0x/report").assertError(404, "no capture");
            server.post("/admin/captures", "{'keys': {'activities_log_file': 'x'}}")
                    .assertError(400, "cannot name a file");
            server.post("/admin/captures", "{'keys': {'HTA_NAMES': 'maybe'}}").assertError(400, "HTA_NAMES");
        }
    }
}
