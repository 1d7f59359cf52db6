package dev.lungo.engine.retrieval;

import static java.util.Objects.requireNonNull;

import dev.lungo.ContextLengthException;
import dev.lungo.EmbeddingOptions;
import dev.lungo.LungoException;
import dev.lungo.RerankOptions;
import dev.lungo.engine.Failures;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.models.family.Purpose;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.text.tokenizer.Tokenizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Turns texts into what an embedder or a reranker reads, and its rows into vectors and scores. Thread-safe. */
public final class Retrieval {
    // Qwen3's rerankers were trained on exactly these words.
    private static final String JUDGE_OPENING =
            "<|im_start|>system\nJudge whether the Document meets the requirements based on the Query and the Instruct provided. "
                    + "Note that the answer can only be \"yes\" or \"no\".<|im_end|>\n<|im_start|>user\n";
    private static final String JUDGE_CLOSING = "<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n";
    private static final String USUAL_INSTRUCTION =
            "Given a web search query, retrieve relevant passages that answer the query";

    private final LoadedModel model;
    private final Engine engine;
    private final Tokenizer tokenizer;
    private final int limit;

    public Retrieval(LoadedModel model) {
        this.model = model;
        engine = model.engine();
        tokenizer = model.text().tokenizer();
        limit = engine.limits().context();
    }

    /** Each row is a text's vector. */
    public Readings embed(List<String> texts, EmbeddingOptions options, String caller) {
        Purpose.Embed embed = embedder();
        List<Readings.Input> inputs = each(texts, (text, index) -> {
            String prompted = embed.prompt() + text;
            int[] ids = tokenize(embed.lowercases() ? prompted.toLowerCase(Locale.ROOT) : prompted);
            return new Readings.Input(tokenizer
                    .frame(fit(ids, tokenizer.framingTokens(false), options.truncates(), index))
                    .ids());
        });
        return vectors(inputs, options, caller);
    }

    /** The same for tokens that are framed already. */
    public Readings embedTokens(List<int[]> texts, EmbeddingOptions options, String caller) {
        int closing = (int) Arrays.stream(tokenizer.frame(new int[] {-1}).ids())
                        .dropWhile(id -> id >= 0)
                        .count()
                - 1;
        return vectors(
                each(texts, (ids, index) -> {
                    int[] kept = fit(ids, 0, options.truncates(), index);
                    // The closing tokens stay, since the model may pool the last.
                    int count = Math.min(closing, kept.length);
                    System.arraycopy(ids, ids.length - count, kept, kept.length - count, count);
                    return new Readings.Input(kept);
                }),
                options,
                caller);
    }

    /** Each row is a document's score. */
    public Readings rerank(String query, List<String> documents, RerankOptions options, String caller) {
        if (model.purpose() instanceof Purpose.Embed
                || (model.purpose() instanceof Purpose.Generate && !model.judges())) {
            throw model.cannot("rerank", "a cross-encoder, such as cross-encoder/ms-marco-MiniLM-L6-v2");
        } else if (!model.judges() && options.instruction().isPresent()) {
            throw new LungoException("This reranker takes no instruction. Leave it out.");
        }
        UnaryOperator<float[]> score = scoring();
        List<Readings.Input> inputs =
                model.judges() ? questions(query, documents, options) : pairs(query, documents, options);
        return new Readings(
                engine,
                inputs,
                request -> {
                    request.queueAs(caller);
                    // Every question starts with the query.
                    if (model.judges()) {
                        request.sharePrefix();
                    }
                },
                score);
    }

    private Purpose.Embed embedder() {
        if (model.purpose() instanceof Purpose.Embed embed) {
            return embed;
        }
        throw model.cannot("embed", "an embedder, such as sentence-transformers/all-MiniLM-L6-v2");
    }

    private Readings vectors(List<Readings.Input> inputs, EmbeddingOptions options, String caller) {
        boolean normalises = embedder().normalises();
        int dimensions = options.dimensions().orElse(engine.outputs());
        if (dimensions > engine.outputs()) {
            throw new LungoException("%,d dimensions were asked for, but this model's vectors have %,d."
                    .formatted(dimensions, engine.outputs()));
        }
        return new Readings(
                engine,
                inputs,
                request -> request.queueAs(caller),
                row -> normalises ? ofUnitLength(Arrays.copyOf(row, dimensions)) : Arrays.copyOf(row, dimensions));
    }

    private static float[] ofUnitLength(float[] vector) {
        double squares = 0;
        for (float x : vector) {
            squares += (double) x * x;
        }
        double length = Math.max(Math.sqrt(squares), 1e-12);
        for (int i = 0; i < vector.length; i++) {
            vector[i] = (float) (vector[i] / length);
        }
        return vector;
    }

    private UnaryOperator<float[]> scoring() {
        if (model.purpose() instanceof Purpose.Rank(int labels, boolean squashes)) {
            return row -> score(labels == 2 ? row[0] - row[1] : row[0], squashes);
        }
        int yes = tokenizer.idOf("yes");
        int no = tokenizer.idOf("no");
        if (Math.min(yes, no) < 0 || Math.max(yes, no) >= engine.outputs()) {
            throw new LungoException("This model cannot rerank: it has no tokens for yes and no.");
        }
        return row -> score(row[yes] - row[no], true);
    }

    private static float[] score(float logit, boolean squashes) {
        return new float[] {squashes ? (float) (1 / (1 + StrictMath.exp(-logit))) : logit};
    }

    /** Tokens come off the longer text first, as in {@code tokenizers}. */
    private List<Readings.Input> pairs(String query, List<String> documents, RerankOptions options) {
        int[] first = tokenize(query);
        int framing = tokenizer.framingTokens(true);
        return each(documents, (document, index) -> {
            int[] second = tokenize(document);
            int room = room(first.length + second.length, framing, options.truncates(), index);
            int shorter = Math.min(Math.min(first.length, second.length), room / 2);
            int kept = first.length + second.length == room
                    ? first.length
                    : first.length <= second.length ? shorter : room - shorter;
            Tokenizer.Framed pair = tokenizer.frame(Arrays.copyOf(first, kept), Arrays.copyOf(second, room - kept));
            return new Readings.Input(pair.ids(), (int) Arrays.stream(pair.segments())
                    .takeWhile(segment -> segment == 0)
                    .count());
        });
    }

    private List<Readings.Input> questions(String query, List<String> documents, RerankOptions options) {
        int[] opening = tokenizer.encode(JUDGE_OPENING, false);
        int[] closing = tokenizer.encode(JUDGE_CLOSING, false);
        String start = "<Instruct>: " + options.instruction().orElse(USUAL_INSTRUCTION) + "\n<Query>: " + query
                + "\n<Document>: ";
        int asked = opening.length + tokenize(start).length + closing.length;
        if (asked >= limit) {
            throw new ContextLengthException(
                    "The query and its prompt have %,d tokens, but the model reads %,d at most, with the document. Shorten it."
                            .formatted(asked, limit));
        }
        return each(
                documents,
                (document, index) -> new Readings.Input(Stream.of(
                                opening,
                                fit(
                                        tokenize(start + document),
                                        opening.length + closing.length,
                                        options.truncates(),
                                        index),
                                closing)
                        .flatMapToInt(Arrays::stream)
                        .toArray()));
    }

    private int[] fit(int[] ids, int framing, boolean truncates, int index) {
        return Arrays.copyOf(ids, room(ids.length, framing, truncates, index));
    }

    /** How many of a text's own tokens are read. */
    private int room(int length, int framing, boolean truncates, int index) {
        if (length + framing > limit && (!truncates || framing >= limit)) {
            throw new ContextLengthException("Text %,d has %,d tokens, but the model reads %,d at most. Shorten it%s."
                    .formatted(index + 1, length + framing, limit, truncates ? "" : ", or ask for truncation"));
        }
        return Math.min(length, limit - framing);
    }

    private int[] tokenize(String text) {
        return Failures.translate(() -> tokenizer.encodeLiteral(text));
    }

    private static <T> List<Readings.Input> each(List<T> texts, BiFunction<T, Integer, Readings.Input> input) {
        try (Span _ = Profiler.global().operation("tokenize")) {
            List<Readings.Input> inputs = new ArrayList<>();
            texts.forEach(text -> inputs.add(input.apply(requireNonNull(text), inputs.size())));
            return inputs;
        }
    }
}
