package dev.lungo.app.server.api;

import dev.lungo.EmbeddingOptions;
import dev.lungo.RerankOptions;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Served;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** {@code /v1/embeddings} as OpenAI has it, and {@code /v1/rerank} in the words of Cohere, Jina and vLLM. */
public final class RetrievalRoutes {
    private static final int MAX_TEXTS = 2048;
    /** The query is read with each document, so a small body could stand for gigabytes. */
    private static final long MAX_QUERY_CHARACTERS = 16 << 20;

    /** Work that has begun, and how its rows become the response. */
    public record Started(Served.Rows rows, Function<List<float[]>, JsonObject> response) {}

    private RetrievalRoutes() {}

    public static Started embed(Fields request, String name, Served model, String caller) {
        EmbeddingOptions.Builder options = EmbeddingOptions.builder().truncate(truncates(request));
        request.use("dimensions", count -> options.dimensions(count.within(1, Integer.MAX_VALUE)));
        request.allowOnly("encoding_format", "float", "base64");
        boolean packs = request.get("encoding_format")
                .map(format -> format.string().equals("base64"))
                .orElse(false);
        String user = request.get("user").map(Value::string).orElse(caller);
        Value input = request.require("input");
        List<Value> items = few(
                input,
                input.json() instanceof List<?> list && !list.isEmpty() && list.getFirst() instanceof Number
                        ? List.of(input)
                        : input.oneOrMore());
        request.refuseOthers();
        Served.Rows rows = items.getFirst().json() instanceof List
                ? model.embedTokens(items.stream().map(Value::tokens).toList(), options.build(), user)
                : model.embed(items.stream().map(Value::string).toList(), options.build(), user);
        return new Started(
                rows,
                vectors -> new JsonObject()
                        .put("object", "list")
                        .put(
                                "data",
                                IntStream.range(0, vectors.size())
                                        .mapToObj(i -> new JsonObject()
                                                .put("object", "embedding")
                                                .put("index", i)
                                                .put("embedding", packs ? base64(vectors.get(i)) : vectors.get(i)))
                                        .toList())
                        .put("model", name)
                        .put("usage", usage(rows)));
    }

    public static Started rerank(Fields request, String name, Served model, String caller) {
        RerankOptions.Builder options = RerankOptions.builder().truncate(truncates(request));
        request.use("instruction", text -> options.instruction(text.string()));
        String query = request.require("query").string();
        Value given = request.require("documents");
        List<String> documents = few(given, given.list()).stream()
                .map(document -> document.json() instanceof Map
                        ? document.fields().require("text").string()
                        : document.string())
                .toList();
        if (((long) query.length() + options.build().instruction().orElse("").length()) * documents.size()
                > MAX_QUERY_CHARACTERS) {
            throw given.invalid("are too many for so long a query: its copies may have %,d characters in all"
                    .formatted(MAX_QUERY_CHARACTERS));
        }
        int wanted = request.get("top_n")
                .map(count -> count.within(1, Integer.MAX_VALUE))
                .orElse(documents.size());
        boolean echoes = request.isTrue("return_documents");
        request.refuseOthers();
        Served.Rows rows = model.rerank(query, documents, options.build(), caller);
        return new Started(
                rows,
                scores -> new JsonObject()
                        .put("object", "list")
                        .put(
                                "results",
                                IntStream.range(0, scores.size())
                                        .boxed()
                                        .sorted(Comparator.comparingDouble(i -> -scores.get(i)[0]))
                                        .limit(wanted)
                                        .map(i -> {
                                            JsonObject result = new JsonObject()
                                                    .put("index", i)
                                                    .put("relevance_score", (double) scores.get(i)[0]);
                                            return echoes
                                                    ? result.put(
                                                            "document", new JsonObject().put("text", documents.get(i)))
                                                    : result;
                                        })
                                        .toList())
                        .put("model", name)
                        .put("usage", usage(rows)));
    }

    /** vLLM says it with a count of -1. */
    private static boolean truncates(Fields request) {
        request.allowOnly("truncate_prompt_tokens", -1.0);
        return request.isTrue("truncate")
                || request.get("truncate_prompt_tokens").isPresent();
    }

    private static List<Value> few(Value source, List<Value> items) {
        if (items.isEmpty() || items.size() > MAX_TEXTS) {
            throw source.invalid("must have 1 to %,d texts".formatted(MAX_TEXTS));
        }
        return items;
    }

    private static JsonObject usage(Served.Rows rows) {
        return new JsonObject().put("prompt_tokens", rows.tokens()).put("total_tokens", rows.tokens());
    }

    private static String base64(float[] vector) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * vector.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(vector);
        return Base64.getEncoder().encodeToString(bytes.array());
    }
}
