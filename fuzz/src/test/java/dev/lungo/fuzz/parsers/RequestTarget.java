package dev.lungo.fuzz.parsers;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.app.server.api.ApiException;
import dev.lungo.app.server.api.ChatRoute;
import dev.lungo.app.server.api.CompletionRoute;
import dev.lungo.app.server.api.Fields;
import dev.lungo.app.server.api.Order;
import dev.lungo.app.server.api.RetrievalRoutes;
import dev.lungo.app.server.api.TokenRoutes;
import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.fuzz.input.TreeEdits;
import dev.lungo.fuzz.input.Trees;
import dev.lungo.text.Json;
import dev.lungo.text.constraint.JsonSchema;
import dev.lungo.tooling.Served;
import dev.lungo.tooling.stream.Delta;
import dev.lungo.tooling.stream.Ending;
import dev.lungo.tooling.stream.ReplyListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** The body of each of the server's routes, without a socket. Work that reaches a model is cancelled at once. */
public final class RequestTarget implements Target {
    /** What the server answers with a status of 400. */
    private static final Oracle ORACLE =
            new Oracle(ApiException.class, LungoException.class, IllegalArgumentException.class);

    private static final String CALLER = "fuzzer";

    private final List<?> seeds = Seeds.ownList("requests.json");
    private final TreeEdits edits = new TreeEdits(
            seeds.stream().map(seed -> Trees.members(seed).get("body")).toList(),
            Dictionary.ofPackages(Fields.class, JsonSchema.class));
    private final Map<?, ?> templates = Trees.members(Json.read(Seeds.own("dialects.json")));
    private final List<?> dialects = List.copyOf(templates.keySet());
    private final Map<String, Served> models = new LinkedHashMap<>();

    public RequestTarget() throws IOException {}

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        Map<?, ?> seed = Trees.members(choices.among(seeds));
        String route = (String) seed.get("route");
        String name = (String) (seed.containsKey("model") ? seed.get("model") : choices.among(dialects));
        byte[] body = edits.editedJson(seed.get("body"), choices);
        Files.write(folder.resolve(route + "-to-" + name + ".json"), body);
        Served model = models.computeIfAbsent(name, this::load);
        return ORACLE.accepts(() -> answer(route, Fields.parse(body), model));
    }

    @Override
    public void close() {
        models.values().forEach(Served::close);
    }

    private Served load(String name) {
        LoadOptions.Builder options =
                LoadOptions.builder().device("cpu").isa("scalar").threads(1).stepTokens(32);
        if (templates.get(name) instanceof String template) {
            return Served.load(
                    Seeds.fixture("fixtures/models/llama-tied").toString(),
                    options.chatTemplate(template).context(512).build());
        }
        return Served.load(
                Seeds.fixture("fixtures/retrieval/" + name).toString(),
                options.stepTokens(512).build());
    }

    private static void answer(String route, Fields request, Served model) {
        switch (route) {
            case "chat" -> submit(ChatRoute.read(request, model, CALLER), model);
            case "completion" -> submit(CompletionRoute.read(request, model, CALLER), model);
            case "embed" ->
                cancel(RetrievalRoutes.embed(request, "model", model, CALLER).rows());
            case "rerank" ->
                cancel(RetrievalRoutes.rerank(request, "model", model, CALLER).rows());
            case "tokenize" ->
                Walk.requireJson(TokenRoutes.tokenize(request, model).toString());
            case "detokenize" ->
                Walk.requireJson(TokenRoutes.detokenize(request, model).toString());
            default -> throw new AssertionError("A seed has the unknown route " + route + ".");
        }
    }

    /** Waits for the end, so that no request finds another in the queue. */
    private static void submit(Order order, Served model) {
        Semaphore ended = new Semaphore(0);
        ReplyListener listener = new ReplyListener() {
            @Override
            public void wrote(Delta delta) {}

            @Override
            public void ended(Ending ending) {
                ended.release();
            }

            @Override
            public void failed(Throwable failure) {
                ended.release();
            }
        };
        model.start(order.jobs(Collections.nCopies(order.choices(), listener))).run();
        ended.acquireUninterruptibly(order.choices());
    }

    private static void cancel(Served.Rows rows) {
        rows.cancel().run();
        var _ = rows.outcome().handle((_, _) -> true).toCompletableFuture().join();
    }
}
