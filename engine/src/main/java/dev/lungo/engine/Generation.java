package dev.lungo.engine;

import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Sampler;
import dev.lungo.engine.sample.Sampling;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.text.stream.TextStream;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One reply: it samples on the engine's thread, and hands text to whoever is reading. */
public final class Generation implements Request.Client {
    public record Result(
            String text,
            FinishReason reason,
            int[] tokens,
            int[] prompt,
            long prefillNanos,
            long decodeNanos,
            int drafted,
            int accepted) {}

    /** Ends the queue of pieces, none of which is empty. */
    private static final String END = "";

    private final Engine engine;
    private final Request request;
    private final BlockingQueue<String> pieces = new LinkedBlockingQueue<>();
    private final CompletableFuture<Result> outcome = new CompletableFuture<>();

    // The engine's thread only.
    private final int[] prompt;
    private final Sampler sampler;
    private final TextStream stream;
    private final Set<Integer> endTokens;
    private final int maxTokens;
    private final StringBuilder text = new StringBuilder();
    private final IntStream.Builder tokens = IntStream.builder();
    private final long startNanos = System.nanoTime();
    private long firstNanos = startNanos;
    private long lastNanos = startNanos;
    private int written;
    private FinishReason reason = FinishReason.CANCELLED;

    /** @param continuesText whether the reply goes on from the prompt's text, and so keeps a leading space */
    public static Generation start(LoadedModel model, int[] prompt, GenerationOptions options, boolean continuesText) {
        return start(model.engine(), model.text(), prompt, options, continuesText);
    }

    static Generation start(
            Engine engine, ModelText text, int[] prompt, GenerationOptions options, boolean continuesText) {
        int context = engine.limits().context();
        if (prompt.length >= context) {
            throw new LungoException(
                    "The prompt has %,d tokens, but the context holds %,d, reply included. Shorten it, or load the model with a larger context."
                            .formatted(prompt.length, context));
        }
        Generation generation = new Generation(engine, text, prompt, options, continuesText);
        engine.submit(generation.request);
        return generation;
    }

    private Generation(Engine engine, ModelText model, int[] prompt, GenerationOptions options, boolean continuesText) {
        this.engine = engine;
        this.prompt = prompt;
        int vocabulary = Math.min(engine.vocabulary(), model.tokenizer().size());
        sampler = new Sampler(Sampling.of(options, model.samplingDefaults()), prompt, vocabulary);
        stream = new TextStream(model.tokenizer(), options.stops(), continuesText);
        endTokens = model.endTokens();
        maxTokens = Math.min(
                options.maxTokens().orElse(Integer.MAX_VALUE), engine.limits().context() - prompt.length);
        request = new Request(prompt, prompt.length - 1, this);
        if (options.speculation()) {
            // The last token is written, but never read.
            request.speculate(prompt.length + maxTokens - 1);
        }
    }

    /** Waits for more text; null at the end. */
    public @Nullable String nextPiece() {
        try {
            String piece = pieces.take();
            if (!piece.isEmpty()) {
                return piece;
            }
            pieces.add(END);
            await();
            return null;
        } catch (InterruptedException e) {
            throw engine.interrupted(request, e);
        }
    }

    public Result await() {
        return engine.await(request, outcome);
    }

    public void cancel() {
        engine.cancel(request);
    }

    @Override
    public void accept(Request request, int position, LogitsRow logits) {
        int token;
        try (Span _ = Profiler.global().operation("sample")) {
            token = sampler.next(logits, position);
        }
        long now = System.nanoTime();
        if (written == 0) {
            firstNanos = now;
            lastNanos = now;
        }
        if (endTokens.contains(token)) {
            finish(FinishReason.STOP);
            return;
        }
        lastNanos = now;
        written++;
        tokens.add(token);
        try (Span _ = Profiler.global().operation("detokenize")) {
            publish(stream.accept(token));
        }
        if (stream.stopped()) {
            finish(FinishReason.STOP);
        } else if (written == maxTokens) {
            finish(FinishReason.LENGTH);
        } else {
            request.append(token);
        }
    }

    @Override
    public void ended(@Nullable Throwable failure) {
        if (failure == null) {
            publish(stream.finish());
            outcome.complete(new Result(
                    text.toString(),
                    reason,
                    tokens.build().toArray(),
                    prompt,
                    firstNanos - startNanos,
                    lastNanos - firstNanos,
                    request.drafted(),
                    request.accepted()));
        } else {
            outcome.completeExceptionally(failure);
        }
        pieces.add(END);
    }

    private void finish(FinishReason why) {
        reason = why;
        request.finish();
    }

    private void publish(String piece) {
        if (!piece.isEmpty()) {
            text.append(piece);
            pieces.add(piece);
        }
    }
}
