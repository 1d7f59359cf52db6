package dev.lungo;

import dev.lungo.engine.ChatJson;
import dev.lungo.engine.Failures;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.ModelText;
import dev.lungo.engine.Prompt;
import dev.lungo.engine.Scoring;
import dev.lungo.engine.Tuning;
import dev.lungo.engine.records.RecordReader;
import dev.lungo.engine.records.RecordSchema;
import dev.lungo.engine.retrieval.Readings;
import dev.lungo.engine.retrieval.Retrieval;
import dev.lungo.graph.backend.TuningScope;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A loaded model. It is thread-safe, and calls from many threads share steps. On one CPU and one build, a call's
 * result does not depend on what else is running; on a GPU that takes {@link LoadOptions.Builder#sameBits}.
 *
 * <p>Calls throw {@link LungoException} when they cannot be carried out, such as for a prompt that is longer than the
 * context, and {@link IllegalStateException} once the model is closed.
 */
public final class Model implements AutoCloseable {
    private final LoadedModel loaded;
    private final ModelText text;

    Model(LoadedModel loaded, ModelText text) {
        this.loaded = loaded;
        this.text = text;
    }

    /** Answers one message from the user. */
    public Reply chat(String message) {
        return chat(message, GenerationOptions.defaults());
    }

    public Reply chat(String message, GenerationOptions options) {
        return chat(List.of(Message.user(message)), options);
    }

    /** Writes the assistant's next turn. Whatever the messages spell, they stay ordinary text. */
    public Reply chat(List<Message> messages) {
        return chat(messages, GenerationOptions.defaults());
    }

    public Reply chat(List<Message> messages, GenerationOptions options) {
        return streamChat(messages, options).reply();
    }

    /** Answers one message with a record. */
    public <R extends Record> R chat(String message, Class<R> type) {
        return chat(List.of(Message.user(message)), GenerationOptions.defaults(), type);
    }

    /**
     * Has the model fill a record's components, in their order. It sees each name only as it comes to it, so the
     * messages should say what is wanted.
     *
     * @throws IllegalArgumentException if a component's type has no JSON form, or the options have tools, stop strings
     *     or a constraint
     * @throws LungoException if the reply is cut off, or the record's constructor refuses it
     */
    public <R extends Record> R chat(List<Message> messages, GenerationOptions options, Class<R> type) {
        if (options.constraint().isPresent()
                || !options.tools().isEmpty()
                || !options.stops().isEmpty()) {
            throw new IllegalArgumentException(
                    "A reply as a record cannot have tools, stop strings or another constraint.");
        }
        Constraint schema = CheckedConstraint.ofSchema(RecordSchema.of(type));
        Reply reply = chat(messages, options.toBuilder().constraint(schema).build());
        if (reply.finishReason() != FinishReason.STOP) {
            throw new LungoException("The %s was cut off after %,d tokens (%s). Allow more tokens or time."
                    .formatted(type.getSimpleName(), reply.tokens().length, reply.finishReason()));
        }
        return Failures.translate(() -> RecordReader.read(reply.text(), type));
    }

    /** As {@link #chat(List, GenerationOptions)}, but returns at once and gives the text as it is made. */
    public ReplyStream streamChat(List<Message> messages, GenerationOptions options) {
        var _ = loaded.generator();
        return start(text.chat(ChatJson.messages(messages), Map.of(), options), options);
    }

    /** Continues a text without any template. Control tokens that it spells are read as such, so it must be trusted. */
    public Reply complete(String prompt, GenerationOptions options) {
        return streamCompletion(prompt, options).reply();
    }

    /** As {@link #complete}, but returns at once and gives the text as it is made. */
    public ReplyStream streamCompletion(String prompt, GenerationOptions options) {
        return start(text.completion(tokenize(prompt), options), options);
    }

    /** The ids that {@link #complete} gives the model for this text, with any that the tokenizer adds itself. */
    public int[] tokenize(String text) {
        loaded.engine().requireOpen();
        return this.text.encode(text, true);
    }

    /** The natural logarithm of the probability of each token but the first, given those before it. */
    public double[] logProbabilities(int[] tokens) {
        return Scoring.run(loaded.generator(), tokens.clone(), (_, _) -> {});
    }

    /** A text's vector, pooled and normalised as the model declares. */
    public float[] embed(String text) {
        return embed(List.of(text), EmbeddingOptions.defaults()).vectors().getFirst();
    }

    public Embeddings embed(List<String> texts) {
        return embed(texts, EmbeddingOptions.defaults());
    }

    /**
     * Embeds any number of texts, which share steps. Whatever they spell, they stay ordinary text.
     *
     * @throws ContextLengthException if one is longer than {@link #contextLength()}, unless the options truncate
     */
    public Embeddings embed(List<String> texts, EmbeddingOptions options) {
        Readings readings = new Retrieval(loaded).embed(texts, options, "");
        return new Embeddings(readings.await(), readings.tokens());
    }

    public Ranking rerank(String query, List<String> documents) {
        return rerank(query, documents, RerankOptions.defaults());
    }

    /**
     * Scores each document for the query, with a cross-encoder or one of Qwen3's rerankers.
     *
     * @throws ContextLengthException if the two are longer than {@link #contextLength()}, unless the options truncate
     */
    public Ranking rerank(String query, List<String> documents, RerankOptions options) {
        Readings readings = new Retrieval(loaded).rerank(query, documents, options, "");
        return new Ranking(readings.await(), readings.tokens());
    }

    /**
     * Times each kernel's candidate plans on this machine, and stores the fastest for later runs too. Results do not
     * change, except on a GPU without {@link LoadOptions.Builder#sameBits}. It works only while the model is idle:
     * another call ends the search in progress, which later starts over. So does the end of the budget, and the longest
     * searches take about a minute. A store that cannot be written costs a warning.
     *
     * @return whether every plan was settled within the budget; another call goes on from there
     */
    public boolean tune(Duration budget) {
        boolean settled = Tuning.run(loaded, budget, TuningScope.USUAL, (_, _, _, _) -> {});
        try {
            Tuning.save(loaded);
        } catch (LungoException e) {
            System.getLogger("dev.lungo")
                    .log(System.Logger.Level.WARNING, "Only this model will use its tuned plans. " + e.getMessage());
        }
        return settled;
    }

    /** The most tokens that a prompt and its reply can have together. */
    public int contextLength() {
        return loaded.engine().limits().context();
    }

    /** Waits for the step in progress, fails the calls that are still running, and frees all memory and threads. */
    @Override
    public void close() {
        loaded.close();
    }

    /** The model and how it runs, for people to read. */
    @Override
    public String toString() {
        return loaded.summary();
    }

    private ReplyStream start(Prompt prompt, GenerationOptions options) {
        return new ReplyStream(Generation.start(loaded.generator(), text, prompt, options));
    }
}
