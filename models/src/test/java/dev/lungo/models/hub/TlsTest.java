package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest extends HubFixture {
    private static SSLContext serverIdentity;
    private static Path authority;
    private LoopbackServer secure;

    @BeforeAll
    static void makeCertificate(@TempDir Path folder) throws Exception {
        Path keys = folder.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-genkeypair", "-keystore", keys.toString()));
        command.addAll(
                List.of("-storepass password -alias hub -keyalg EC -dname CN=hub -ext san=ip:127.0.0.1".split(" ")));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();

        KeyStore store = KeyStore.getInstance(keys.toFile(), "password".toCharArray());
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(store, "password".toCharArray());
        serverIdentity = SSLContext.getInstance("TLS");
        serverIdentity.init(managers.getKeyManagers(), null, null);
        String encoded = Base64.getMimeEncoder()
                .encodeToString(store.getCertificate("hub").getEncoded());
        authority = Files.writeString(
                folder.resolve("ca.pem"), "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n");
    }

    @BeforeEach
    void serveSecurely() {
        secure = new LoopbackServer(serverIdentity.getServerSocketFactory(), repo);
        environment.put("HF_ENDPOINT", secure.url());
        environment.put("SSL_CERT_FILE", authority.toString());
    }

    @AfterEach
    void stopSecureServer() throws IOException {
        secure.close();
    }

    @Test
    void anUnknownAuthorityIsRefusedUntilItIsNamed() {
        environment.remove("SSL_CERT_FILE");
        assertRefusal(NAME).contains("not trusted", "SSL_CERT_FILE");
        environment.put("SSL_CERT_FILE", authority.toString());
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void aRedirectCannotDropEncryption() {
        repo.fault("/main", 1, exchange -> exchange.refuse(302, "Location: " + server.url() + exchange.target()));
        assertRefusal(NAME).contains("insecure");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aProxySeesOnlyATunnel() throws IOException {
        try (LoopbackServer proxy = new LoopbackServer(this::tunnel)) {
            environment.put("HTTPS_PROXY", proxy.url().replace("//", "//me:password@"));
            environment.put("HF_TOKEN", "hf_x");
            assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
            assertThat(proxy.requests).isNotEmpty().noneMatch(r -> r.headers().containsKey("Authorization"));
            assertThat(secure.requests).isNotEmpty().noneMatch(r -> r.headers().containsKey("Proxy-Authorization"));
        }
    }

    @Test
    void aProxyThatWantsALoginSaysHowToGiveOne() throws IOException {
        try (LoopbackServer proxy = new LoopbackServer(e -> e.refuse(407, "Proxy-Authenticate: Basic realm=\"x\""))) {
            environment.put("HTTPS_PROXY", proxy.url());
            assertRefusal(NAME).contains("The proxy wants a login");
        }
    }

    private void tunnel(LoopbackServer.Exchange exchange) throws IOException {
        try (Socket hub = new Socket(InetAddress.ofLiteral("127.0.0.1"), secure.port())) {
            exchange.socket().getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
            LoopbackServer.start(() -> {
                try {
                    exchange.socket().getInputStream().transferTo(hub.getOutputStream());
                } catch (IOException e) {
                    // Either end has closed the tunnel.
                }
            });
            hub.getInputStream().transferTo(exchange.socket().getOutputStream());
        }
    }
}
