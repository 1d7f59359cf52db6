package dev.lungo.models.hub;

import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** GET requests. Redirects are followed here, so that each hop decides anew whether it may see the token. */
final class Transport implements AutoCloseable {
    private static final int MAX_REDIRECTS = 10;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    /** A hub that has never answered is most likely out of reach, and the user should hear that soon. */
    private static final int ATTEMPTS_AT_FIRST_CONTACT = 2;

    private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(5);

    private final URI endpoint;
    private final @Nullable String token;
    private final Duration timeout;
    private final Proxies proxies;
    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
    private final ExecutorService executor;
    private final HttpClient client;
    private boolean answered;

    Transport(Environment environment) {
        endpoint = environment.endpoint();
        token = environment.token();
        timeout = environment.timeout();
        proxies = new Proxies(environment);
        // HTTP/1.1 has no flow-control window to slow one large download.
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(proxies);
        String bundle = environment.get("SSL_CERT_FILE");
        if (bundle != null) {
            builder.sslContext(Trust.including(environment.path(bundle)));
        }
        executor = Executors.newCachedThreadPool(task -> {
            Thread thread = Thread.ofPlatform().name("lungo-hub").daemon().unstarted(task);
            threads.add(thread);
            return thread;
        });
        client = builder.executor(executor).build();
    }

    URI endpoint() {
        return endpoint;
    }

    boolean hasToken() {
        return token != null;
    }

    boolean isHub(URI uri) {
        return endpoint.getScheme().equalsIgnoreCase(uri.getScheme())
                && endpoint.getHost().equalsIgnoreCase(uri.getHost())
                && WebAddress.port(endpoint) == WebAddress.port(uri);
    }

    /** A server's words, fit for a message even if it echoes the token. */
    String quote(String text) {
        return HubException.printable(token == null ? text : text.replace(token, "***"));
    }

    /** @param firstByte where the body should start; a server is free to send all of it instead */
    Response get(URI start, long firstByte) throws Retry.Failure, InterruptedException {
        URI uri = start;
        boolean stayedOnHub = true;
        for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
            stayedOnHub &= isHub(uri);
            Response response = send(request(uri, firstByte, stayedOnHub));
            if (!REDIRECTS.contains(response.status())) {
                return response;
            }
            response.close();
            uri = follow(uri, response.header("Location"));
        }
        throw new HubException(start.getHost() + " redirects without end. Check HF_ENDPOINT and any proxy.");
    }

    /** Resolves a link that a server gave. It is never quoted, since such links carry signatures. */
    static URI follow(URI from, String link) {
        try {
            // URI.resolve drops the last path segment for a link that is only a query.
            URI to = from.resolve(link.startsWith("?") ? from.getRawPath() + link : link);
            boolean downgrade = "https".equalsIgnoreCase(from.getScheme()) && !"https".equalsIgnoreCase(to.getScheme());
            if (!link.isEmpty() && WebAddress.isValid(to) && !downgrade) {
                return to;
            }
        } catch (IllegalArgumentException e) {
            // Reported below.
        }
        throw new HubException(
                from.getHost() + " points to a malformed or insecure address. Check HF_ENDPOINT and any proxy.");
    }

    private HttpRequest request(URI uri, long firstByte, boolean withToken) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(uri).header("User-Agent", "lungo").header("Accept-Encoding", "identity");
        if (firstByte > 0) {
            request.header("Range", "bytes=" + firstByte + "-");
        }
        if (withToken && token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        String proxyLogin = proxies.authorization(uri);
        if (proxyLogin != null) {
            request.header("Proxy-Authorization", proxyLogin);
        }
        return request.build();
    }

    private Response send(HttpRequest request) throws Retry.Failure, InterruptedException {
        // Timed from outside, so that the limit covers connecting and the headers but never a long body.
        var pending = executor.submit(() -> client.send(request, HttpResponse.BodyHandlers.ofPublisher()));
        String problem;
        try {
            Response response = new Response(pending.get(timeout.toMillis(), TimeUnit.MILLISECONDS), timeout);
            answered = true;
            return response;
        } catch (TimeoutException e) {
            problem = route(request.uri()) + " does not answer";
        } catch (ExecutionException e) {
            problem = describe(e, request.uri());
        } finally {
            pending.cancel(true);
        }
        throw new Retry.Failure(problem, Duration.ZERO, answered ? Retry.ATTEMPTS : ATTEMPTS_AT_FIRST_CONTACT);
    }

    /** The client's exceptions can quote what a server sent, so they are described and never kept as a cause. */
    private String describe(ExecutionException failure, URI uri) {
        String problem = null;
        String detail = "";
        for (Throwable cause = failure.getCause(); cause != null; cause = cause.getCause()) {
            detail = cause.getMessage() != null ? cause.getMessage() : detail;
            if (cause instanceof CertificateException) {
                throw new HubException.Unreachable(("The certificate of %s is not trusted: %s\n"
                                + "If a proxy signs certificates here, set SSL_CERT_FILE to its authority's PEM file.")
                        .formatted(uri.getHost(), quote(detail)));
            } else if (cause instanceof UnresolvedAddressException) {
                problem = "no address was found for " + route(uri);
            } else if (cause instanceof ConnectException) {
                problem = "there is no connection to " + route(uri);
            }
        }
        return problem != null ? problem : "the exchange with %s failed (%s)".formatted(route(uri), quote(detail));
    }

    private String route(URI uri) {
        URI proxy = proxies.proxyFor(uri);
        return proxy == null ? uri.getHost() : uri.getHost() + " through the proxy " + proxy.getHost();
    }

    @Override
    public void close() {
        boolean interrupted = Thread.interrupted();
        client.shutdownNow();
        try {
            client.awaitTermination(SHUTDOWN_WAIT);
            executor.shutdownNow();
            for (Thread thread : threads) {
                thread.join(SHUTDOWN_WAIT.toMillis());
            }
        } catch (InterruptedException e) {
            executor.shutdownNow();
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
