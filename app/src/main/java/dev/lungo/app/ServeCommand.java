package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.app.server.Server;
import dev.lungo.app.server.ServerOptions;
import dev.lungo.tooling.Served;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Serve models behind the OpenAI API, with a chat page and metrics.",
        abbreviateSynopsis = true,
        sortOptions = false)
final class ServeCommand implements Subcommand {
    private static final String KEY_VARIABLE = "LUNGO_API_KEY";
    private static final int DAY_SECONDS = 86_400;

    @Parameters(arity = "1..*", paramLabel = "MODEL", description = MODEL_HELP)
    List<String> modelNames = new ArrayList<>();

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            order = 1,
            description = "Where to listen (default: 127.0.0.1; 0.0.0.0 opens it to the network).")
    String host = "127.0.0.1";

    @Option(
            names = "--port",
            paramLabel = "N",
            order = 2,
            description = "The port (default: 8080; 0 takes a free one).")
    int port = 8080;

    @Option(
            names = "--api-key",
            paramLabel = "KEY",
            order = 3,
            description = "Needed for all but /health and the page's files (default: $" + KEY_VARIABLE + ").")
    @Nullable
    String apiKey = System.getenv(KEY_VARIABLE);

    @Option(
            names = {"-a", "--alias", "--served-model-name"},
            paramLabel = "NAME",
            order = 4,
            description = "A model's name in requests (default: as typed). Give one for each.")
    List<String> aliases = new ArrayList<>();

    @Option(
            names = "--allowed-host",
            paramLabel = "NAME",
            order = 5,
            description = "A name by which clients reach this server. May be repeated.")
    List<String> allowedHosts = new ArrayList<>();

    @Option(
            names = "--allowed-origin",
            paramLabel = "URL",
            order = 6,
            description = "Another site whose pages may call it. May be repeated.")
    List<String> allowedOrigins = new ArrayList<>();

    @Option(
            names = {"-np", "--parallel", "--max-num-seqs"},
            paramLabel = "N",
            order = 7,
            description = "Most replies that a model writes at once (default: 64).")
    @Nullable
    Integer parallel;

    @Option(
            names = "--max-queue",
            paramLabel = "N",
            order = 8,
            description = "Most that may wait beyond those (default: 1024).")
    @Nullable
    Integer maxQueue;

    @Option(
            names = "--cache-tokens",
            paramLabel = "N",
            order = 9,
            description = "Tokens that a model's cache holds (default: what fits in half the spare memory).")
    @Nullable
    Integer cacheTokens;

    @Option(names = "--no-prefix-cache", order = 10, description = "Compute every prompt in full.")
    boolean noPrefixCache;

    @Option(
            names = "--request-timeout",
            paramLabel = "SECONDS",
            order = 11,
            description = "The longest that a reply may take, waiting included (default: no limit).")
    @Nullable
    Integer requestTimeout;

    @Option(
            names = "--drain-timeout",
            paramLabel = "SECONDS",
            order = 12,
            description = "How long replies may go on after SIGTERM (default: 25).")
    int drainTimeout = 25;

    @Option(names = "--no-idle-tuning", order = 13, description = "Do not search for faster plans while idle.")
    boolean noIdleTuning;

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public String sharedModel() {
        if (modelNames.size() > 1) {
            throw new UsageException("Processes that mpirun or srun starts can serve only one model.");
        }
        return modelNames.getFirst();
    }

    /** A launcher signals every rank, and these must go on until rank 0 has finished its replies. */
    @Override
    public void follow(LoadFlags flags, Console console) {
        for (String signal : List.of("TERM", "INT")) {
            var _ = Signals.register(signal, () -> {});
        }
        Subcommand.super.follow(flags, console);
    }

    @Override
    public void run(Console console) {
        List<String> names = names();
        ServerOptions options = serverOptions();
        LoadOptions loadOptions = load.options(console, this::size);
        requireLibraries();
        Server.requireFreePort(options);
        Map<String, Served> models = new LinkedHashMap<>();
        try {
            for (int i = 0; i < names.size(); i++) {
                models.put(names.get(i), Served.load(modelNames.get(i), loadOptions));
                console.note(names.get(i) + ": " + models.get(names.get(i)));
            }
            serve(models, options, console);
        } finally {
            models.values().forEach(Served::close);
        }
    }

    private void serve(Map<String, Served> models, ServerOptions options, Console console) {
        try (Server server = Server.start(models, options)) {
            if (!server.isOnLoopback() && options.apiKey().isEmpty()) {
                console.note("lungo: warning: anyone on the network can use this server. Give it an --api-key.");
            }
            // A launcher can start the job again only once its ranks have ended.
            List<Served> vital = load.ranks.launchedRank().isPresent() ? List.copyOf(models.values()) : List.of();
            awaitSignal(vital, () -> console.note("Listening on " + server.uri()));
            if (!vital.stream().allMatch(Served::isRunning)) {
                server.drain(Duration.ZERO);
                vital.forEach(Served::requireRunning);
            }
            console.note("Finishing the requests in progress, for up to %d s. Another signal ends them now."
                    .formatted(drainTimeout));
            server.drain(Duration.ofSeconds(drainTimeout));
        }
    }

    /** Afterwards the signals have their usual effect again. An interrupt counts as one, and so does the end of a vital model. */
    private static void awaitSignal(List<Served> vital, Runnable whenReady) {
        CountDownLatch signalled = new CountDownLatch(1);
        vital.forEach(model -> model.whenStopped(signalled::countDown));
        Object term = Signals.register("TERM", signalled::countDown);
        Object interrupt = Signals.register("INT", signalled::countDown);
        try {
            whenReady.run();
            signalled.await();
        } catch (InterruptedException asked) {
            // The drain that follows must be able to wait.
        } finally {
            Signals.unregister("TERM", term);
            Signals.unregister("INT", interrupt);
        }
    }

    private static void requireLibraries() {
        try {
            Class.forName("io.vertx.ext.web.Router", false, ServeCommand.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new LungoException(
                    "The server's libraries are not on the module path. Start it with ./lungo serve.", e);
        }
    }

    private List<String> names() {
        if (!aliases.isEmpty() && aliases.size() != modelNames.size()) {
            throw new UsageException("Give one --alias for each model, in their order, or none.");
        }
        List<String> names = aliases.isEmpty() ? modelNames : aliases;
        if (Set.copyOf(names).size() < names.size() || names.contains("")) {
            throw new UsageException("Each model needs a name of its own. Give them one with --alias.");
        }
        return names;
    }

    private ServerOptions serverOptions() {
        UsageException.requireWithin("--port", port, 0, 65_535);
        UsageException.requireWithin("--drain-timeout", drainTimeout, 0, DAY_SECONDS);
        if (requestTimeout != null) {
            UsageException.requireWithin("--request-timeout", requestTimeout, 1, DAY_SECONDS);
        }
        // An empty key is mostly a variable that was not set, and must not open the server.
        if (apiKey != null && !apiKey.matches("\\p{Graph}+")) {
            throw new UsageException("The API key must not be empty, and can have only visible ASCII characters.");
        }
        for (String origin : allowedOrigins) {
            if (!origin.matches("\\*|[\\w+.-]+://[^/\\s]+")) {
                throw new UsageException(
                        "--allowed-origin takes * or a site such as https://example.com, without a path.");
            }
        }
        for (String name : allowedHosts) {
            if (!name.matches("\\*|[\\w.-]+|\\[[\\p{XDigit}:.]+]")) {
                throw new UsageException("--allowed-host takes * or a name such as example.com, without a port.");
            }
        }
        return new ServerOptions(
                host,
                port,
                Optional.ofNullable(apiKey),
                allowedHosts,
                allowedOrigins,
                Optional.ofNullable(requestTimeout).map(Duration::ofSeconds),
                !noIdleTuning && !load.plans.equalsIgnoreCase("frozen"));
    }

    private void size(LoadOptions.Builder builder) {
        builder.prefixCache(!noPrefixCache);
        Optional.ofNullable(parallel).ifPresent(builder::parallel);
        Optional.ofNullable(maxQueue).ifPresent(builder::maxQueue);
        Optional.ofNullable(cacheTokens).ifPresent(builder::cacheTokens);
    }
}
