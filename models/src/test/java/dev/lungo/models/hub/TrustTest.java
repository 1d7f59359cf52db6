package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server may learn from the client, and what it may make the client do. */
class TrustTest extends HubFixture {
    private static final String TOKEN = "hf_notARealToken";

    @Test
    void theTokenFollowsRedirectsWithinTheHubButNotAway() throws IOException {
        environment.put("HF_TOKEN", TOKEN);
        try (LoopbackServer storage =
                new LoopbackServer(exchange -> FakeRepo.sendFile(exchange, weights, weights.length))) {
            repo.fault(WEIGHTS, 1, exchange -> exchange.refuse(307, "Location: /renamed"));
            repo.fault("/renamed", 1, exchange -> exchange.refuse(302, "Location: " + storage.url() + "/blob?signed"));
            assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
            assertThat(server.requests)
                    .allSatisfy(r -> assertThat(r.headers()).containsEntry("Authorization", "Bearer " + TOKEN));
            assertThat(storage.requests)
                    .singleElement()
                    .matches(r -> !r.headers().containsKey("Authorization"));
        }
    }

    @ParameterizedTest
    @CsvSource({"UTF-8", "UTF-16LE"})
    void aTokenSavedOnWindowsIsSent(Charset charset) throws IOException {
        Files.writeString(home.resolve("token"), "\uFEFF" + TOKEN + "\r\n", charset);
        resolve(NAME);
        assertThat(server.requests.getFirst().headers()).containsEntry("Authorization", "Bearer " + TOKEN);
    }

    @Test
    void theTokenDoesNotFollowANextPageElsewhere() throws IOException {
        write(home.resolve("token"), TOKEN + "\n");
        try (LoopbackServer other = new LoopbackServer(repo)) {
            repo.fault(
                    repo.commit,
                    1,
                    exchange -> exchange.reply(
                            200,
                            "[]".getBytes(UTF_8),
                            "Link: <" + other.url() + exchange.target() + ">; rel=\"next\""));
            resolve(NAME);
            assertThat(server.requests.getFirst().headers()).containsEntry("Authorization", "Bearer " + TOKEN);
            assertThat(other.requests).singleElement().matches(r -> !r.headers().containsKey("Authorization"));
        }
    }

    @Test
    void secretsStayOutOfMessages() {
        environment.put("HF_TOKEN", TOKEN);
        repo.fault("/main", 1, exchange -> exchange.refuse(401, "X-Error-Message: bad " + TOKEN));
        assertRefusal(NAME).contains("bad ***").doesNotContain(TOKEN);
        repo.fault(
                "/main",
                100,
                exchange -> exchange.socket().getOutputStream().write((TOKEN + "\033[2J\r\n\r\n").getBytes(UTF_8)));
        assertRefusal(NAME).doesNotContain(TOKEN, "\033");
        environment.put("HF_TOKEN", TOKEN + "\nmore");
        assertRefusal(NAME).contains("HF_TOKEN").doesNotContain(TOKEN);
    }

    @ParameterizedTest
    @CsvSource({
        "HF_ENDPOINT, http://me:secret@127.0.0.1",
        "HF_ENDPOINT, secret",
        "HTTP_PROXY, socks5://me:secret@127.0.0.1",
        "HF_HUB_DOWNLOAD_TIMEOUT, soon",
        "SSL_CERT_FILE, pom.xml"
    })
    void aBadSettingIsNamed(String variable, String value) {
        environment.put(variable, value);
        assertRefusal(NAME).contains(variable).doesNotContain("secret");
        assertThat(server.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"../../../m.gguf", "a/../../m.gguf", "HOME/m.gguf", "..\\\\m.gguf", "C:m.gguf", "m\\u0000.gguf"})
    void aFileNameCannotLeaveTheCache(String path) throws IOException {
        publishEntry(path.replace("HOME", home.toString()), "a".repeat(40), "b".repeat(64));
        assertRefusal(NAME).contains("leads out of the repository");
        assertThat(filesIn(home)).isEmpty();
    }

    @Test
    void aHashCannotLeaveTheCache() throws IOException {
        publishEntry("m.gguf", "a".repeat(40), "../../../" + "b".repeat(55));
        assertRefusal(NAME).contains("malformed size or hash");
        publishEntry("m.gguf", "../../../" + "a".repeat(31), "b".repeat(64));
        assertRefusal(NAME).contains("malformed size or hash");
        repo.commit = "../../../" + "c".repeat(31);
        assertRefusal(NAME).contains("no valid commit");
        assertThat(filesIn(home)).isEmpty();
    }

    @Test
    void maskedHashesMeanThatTheModelIsGated() {
        publishEntry("m.gguf", "a".repeat(40), "*".repeat(64));
        assertRefusal(NAME).contains("is gated");
    }

    @Test
    void endlessAnswersAreCutOff() {
        repo.fault("/main", 11, exchange -> exchange.refuse(302, "Location: " + exchange.target()));
        assertRefusal(NAME).contains("redirects without end");
        repo.fault(
                repo.commit,
                1,
                exchange -> exchange.reply(200, "[]".getBytes(UTF_8), "Link: <" + exchange.target() + ">; rel=next"));
        assertRefusal(NAME).contains("does not end");
        repo.fault("/main", 1, exchange -> exchange.reply(200, new byte[17 << 20]));
        assertRefusal(NAME).contains("larger than 16 MB");
    }

    @Test
    void aRedirectMustBeAWebAddress() {
        repo.fault("/main", 1, exchange -> exchange.refuse(302, "Location: " + home.toUri()));
        assertRefusal(NAME).contains("malformed or insecure");
    }

    @Test
    void theProxyVariablesAreHonoured() throws IOException {
        try (LoopbackServer proxy = new LoopbackServer(repo)) {
            environment.put("http_proxy", "http://me:p%40ss@127.0.0.1:" + proxy.port());
            resolve(NAME);
            assertThat(server.requests).isEmpty();
            assertThat(proxy.requests.getFirst().target()).startsWith(server.url());
            // From: printf me:p@ss | base64
            assertThat(proxy.requests.getFirst().headers()).containsEntry("Proxy-Authorization", "Basic bWU6cEBzcw==");

            environment.put("NO_PROXY", "a.example, 127.0.0.1");
            hub().pull(NAME, SILENT);
            assertThat(server.requests)
                    .singleElement()
                    .matches(r -> !r.headers().containsKey("Proxy-Authorization"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "*, true",
        "hub.example, true",
        ".example, true",
        "*.EXAMPLE, true",
        "hub.example:443, true",
        "hub.example:80, false",
        "b.example, false",
        "',', false"
    })
    void exemptionsFromTheProxyMatchWholeLabels(String exemption, boolean direct) {
        environment.put("HTTPS_PROXY", "127.0.0.1:1");
        environment.put("no_proxy", exemption);
        URI proxy = new Proxies(new Environment(environment)).proxyFor(URI.create("https://hub.example/x"));
        assertThat(proxy).isEqualTo(direct ? null : URI.create("http://127.0.0.1:1"));
    }

    private void publishEntry(String path, String gitId, String sha256) {
        String tree =
                "[{\"type\": \"file\", \"path\": \"%s\", \"size\": 1, \"oid\": \"%s\", \"lfs\": {\"oid\": \"%s\"}}]"
                        .formatted(path, gitId, sha256);
        repo.fault(repo.commit, 1, exchange -> exchange.reply(200, tree.getBytes(UTF_8)));
    }
}
