package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DownloadTest extends HubFixture {
    @Test
    void progressRisesAndEndsOnceAtTheTotal() {
        List<Long> done = new ArrayList<>();
        hub().resolve(NAME, Need.WEIGHTS, (file, doneBytes, totalBytes) -> {
            assertThat(totalBytes).isEqualTo(repo.files.get(file).length);
            if (file.equals(WEIGHTS)) {
                done.add(doneBytes);
            }
        });
        assertThat(done)
                .isSorted()
                .startsWith(0L)
                .endsWith(200_000L)
                .containsOnlyOnce(200_000L)
                .hasSizeGreaterThan(2);
    }

    @Test
    void aDownloadThatKeepsBreakingButAdvancesIsFinished() {
        repo.fault(WEIGHTS, 10, exchange -> {
            String range = exchange.headers().getOrDefault("Range", "0");
            int first = Integer.parseInt(range.replaceAll("\\D", ""));
            // No length is announced: the client may drop what it has buffered when a body ends in an error.
            String head = first == 0 ? "200 OK" : "206 Part\r\nContent-Range: bytes " + first + "-199999/200000";
            exchange.socket().getOutputStream().write(("HTTP/1.1 " + head + "\r\n\r\n").getBytes(UTF_8));
            exchange.socket().getOutputStream().write(weights, first, 1000);
        });
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
        assertThat(rangesAsked()).hasSize(11).startsWith("all", "bytes=1000-").endsWith("bytes=10000-");
    }

    @Test
    void aStalledBodyTimesOutAndResumes() {
        environment.put("HF_HUB_DOWNLOAD_TIMEOUT", "2");
        repo.fault(WEIGHTS, 1, exchange -> {
            FakeRepo.sendFile(exchange, weights, 5000);
            exchange.stall();
        });
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
        assertThat(rangesAsked()).contains("bytes=5000-");
    }

    @Test
    void aSilentServerTimesOut() {
        environment.put("HF_HUB_DOWNLOAD_TIMEOUT", "0.1");
        repo.fault("/main", 100, LoopbackServer.Exchange::stall);
        assertRefusal(NAME).contains("does not answer");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 206, 416})
    void aServerThatCannotResumeStartsAgain(int status) throws IOException {
        write(partial(), "something");
        repo.fault(WEIGHTS, 1, exchange -> exchange.reply(status, weights, "Content-Range: bytes 0-199999/200000"));
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
        assertThat(rangesAsked()).hasSize(status == 200 ? 1 : 2);
    }

    @Test
    void aServerThatAlwaysBreaksAtTheSameByteIsGivenUp() {
        repo.fault(WEIGHTS, 1000, exchange -> exchange.replyPartly(200, weights, 5000));
        assertRefusal(NAME).contains("Could not download model.safetensors", "broke the connection");
        assertThat(snapshot().resolve(WEIGHTS)).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 200_000, 200_001})
    void aWrongPartialFileIsReplaced(int length) throws IOException {
        write(partial(), "x".repeat(length));
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
    }

    @ParameterizedTest
    @CsvSource({"model.safetensors, 0", "model.safetensors, 1", "config.json, 0"})
    void wrongContentNeverEntersTheCache(String file, int extraBytes) throws IOException {
        repo.fault(file, 2, exchange -> exchange.reply(200, new byte[repo.files.get(file).length + extraBytes]));
        assertRefusal(NAME).contains(file, "wrong checksum");
        assertThat(filesIn(cached("blobs"))).hasSize(file.equals(WEIGHTS) ? 2 : 0);
        assertThat(resolve(NAME).resolve(file)).hasBinaryContent(repo.files.get(file));
    }

    @Test
    void pausesDoubleUntilTheAttemptsAreSpent() {
        repo.fault("/main", 100, exchange -> exchange.refuse(503));
        assertRefusal(NAME).contains("503");
        assertThat(pauses).map(Duration::toMillis).containsExactly(500L, 1000L, 2000L, 4000L, 8000L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Retry-After: 7", "RateLimit: \"api\";r=0;t=7"})
    void thePauseThatTheHubAsksForIsKept(String header) {
        repo.fault(WEIGHTS, 1, exchange -> exchange.refuse(429, header));
        resolve(NAME);
        assertThat(pauses).containsExactly(Duration.ofSeconds(7));
    }

    @ParameterizedTest
    @ValueSource(strings = {"86400", "Fri, 31 Dec 2100 23:59:59 GMT"})
    void aVeryLongPauseIsLeftToTheUser(String after) {
        repo.fault("/main", 1, exchange -> exchange.refuse(429, "Retry-After: " + after));
        assertRefusal(NAME).contains("try again in");
        assertThat(pauses).isEmpty();
    }

    @Test
    void anUnreachableHubIsReportedSoon() throws IOException {
        server.close();
        assertRefusal(NAME).contains("no connection to 127.0.0.1", "Check the network");
        assertThat(pauses).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "/main, 401, X-Error-Message: Invalid username or password., '', 'if it is private, set HF_TOKEN'",
        "/main, 404, X-Error-Code: RepoNotFound, hf_x, shows to your token",
        "/main, 401, X-Error-Message: Invalid credentials in Authorization header, hf_x, wrong or has expired",
        "config.json, 401, X-Error-Code: GatedRepo, '', then set HF_TOKEN",
        "config.json, 403, X-Error-Code: GatedRepo, hf_x, is gated. Accept its terms at http",
        "/main, 403, X-Error-Message: Access to this resource is disabled., '', resource is disabled",
        "/main, 200, Content-Type: text/html, '', it is not JSON"
    })
    void aRefusalIsExplainedAndNotRetried(String path, int status, String header, String token, String message) {
        environment.put("HF_TOKEN", token);
        repo.fault(path, 1, exchange -> exchange.reply(status, "<html>".getBytes(UTF_8), header));
        assertRefusal(NAME).contains(message);
        assertThat(pauses).isEmpty();
    }

    @Test
    void anInterruptEndsTheDownloadAndStaysSet() {
        DownloadListener interrupting = (_, _, _) -> Thread.currentThread().interrupt();
        assertThatThrownBy(() -> hub().resolve(NAME, Need.WEIGHTS, interrupting))
                .isInstanceOf(HubException.class)
                .hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void noThreadOutlivesACall() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        resolve(NAME);
        assertRefusal("org/other");
        Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
        started.removeAll(before);
        assertThat(started).map(Thread::getName).isSubsetOf(LoopbackServer.THREAD_NAME);
    }

    private Path partial() throws IOException {
        return Files.createDirectories(cached("blobs")).resolve(FakeRepo.sha256(weights) + ".lungo.incomplete");
    }
}
