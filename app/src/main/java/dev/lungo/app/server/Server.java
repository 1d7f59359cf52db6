package dev.lungo.app.server;

import static java.util.Objects.requireNonNull;

import dev.lungo.LungoException;
import dev.lungo.tooling.Served;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The HTTP server, from its first connection to its last. One event loop does all the reading and writing. */
public final class Server implements AutoCloseable {
    private static final int WORKERS = 4;
    private static final int MAX_HEAD_BYTES = 32 << 10;

    /** Long, since an unstreamed reply is silent until its end. */
    private static final int IDLE_SECONDS = 3600;

    /** For the errors of the replies that a drain cuts off to reach their clients. */
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private final Vertx vertx;
    private final HttpServer http;
    private final InetAddress address;
    private final Metrics metrics = new Metrics();
    private final Models models;
    private final IdleTuner tuner;
    private final Captures captures;
    private final ExecutorService workers = Executors.newFixedThreadPool(
            WORKERS, Thread.ofPlatform().name("lungo-request-", 1).daemon().factory());

    /** The caller still owns the models. */
    public static Server start(Map<String, Served> models, ServerOptions options) {
        Server server = new Server(models, options, resolve(options));
        try {
            server.http
                    .listen(options.port(), server.address.getHostAddress())
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            return server;
        } catch (CompletionException e) {
            server.close();
            throw cannotListen(options, requireNonNull(e.getCause()));
        }
    }

    /** Fails now, rather than after the models have been downloaded and loaded. */
    public static void requireFreePort(ServerOptions options) {
        try {
            new ServerSocket(options.port(), 1, resolve(options)).close();
        } catch (IOException e) {
            throw cannotListen(options, e);
        }
    }

    private static InetAddress resolve(ServerOptions options) {
        try {
            return InetAddress.getAllByName(options.host())[0];
        } catch (UnknownHostException e) {
            throw cannotListen(options, e);
        }
    }

    private static LungoException cannotListen(ServerOptions options, Throwable cause) {
        return new LungoException(
                "Cannot listen on %s, port %d: %s. Choose another --host or --port."
                        .formatted(options.host(), options.port(), cause.getMessage()),
                cause);
    }

    private Server(Map<String, Served> served, ServerOptions options, InetAddress address) {
        this.address = address;
        models = new Models(served, metrics.registry());
        tuner = new IdleTuner(models, options.tunesWhenIdle());
        captures = new Captures(models, tuner);
        vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setUseDaemonThread(true)
                // It would wake every second, and take a paused process for a fault.
                .setBlockedThreadCheckInterval(Long.MAX_VALUE / 2_000_000)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        Routes routes =
                new Routes(models, metrics, captures, new Dispatcher(options.requestTimeout(), models, tuner, workers));
        // An offer to upgrade to HTTP/2, as the JDK's client makes, is passed over.
        http = vertx.createHttpServer(new HttpServerOptions()
                        .setHttp2ClearTextEnabled(false)
                        .setMaxHeaderSize(MAX_HEAD_BYTES)
                        .setIdleTimeout(IDLE_SECONDS))
                .exceptionHandler(_ -> {})
                .requestHandler(routes.router(vertx, new Guard(options, isOnLoopback())));
    }

    public boolean isOnLoopback() {
        return address.isLoopbackAddress();
    }

    public URI uri() {
        String host = address.isAnyLocalAddress()
                ? "localhost"
                : address.getHostAddress().replaceFirst("^(0:){7}1$", "::1");
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + http.actualPort());
    }

    /**
     * Takes no more requests, and waits for those that it has. After {@code patience} it closes the models, which fails
     * the rest.
     */
    public void drain(Duration patience) {
        tuner.close();
        CompletableFuture<?> closed = http.shutdown(patience.plus(FAREWELL).toMillis(), TimeUnit.MILLISECONDS)
                .toCompletionStage()
                .toCompletableFuture();
        if (!endsWithin(closed, patience)) {
            models.all().forEach(hosted -> hosted.model().close());
            var _ = endsWithin(closed, FAREWELL);
        }
    }

    private static boolean endsWithin(CompletableFuture<?> work, Duration time) {
        return work.handle((_, _) -> true)
                .completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void close() {
        tuner.close();
        var _ = endsWithin(vertx.close().toCompletionStage().toCompletableFuture(), FAREWELL);
        workers.shutdownNow();
        captures.close();
        metrics.close();
    }
}
