package dev.lungo.engine;

import dev.lungo.ContextLengthException;
import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Sampler;
import dev.lungo.engine.sample.Sampling;
import dev.lungo.engine.sample.Scores;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.text.constraint.TokenMasks;
import dev.lungo.tooling.stream.Ending;
import dev.lungo.tooling.stream.Extras;
import dev.lungo.tooling.stream.ReplyListener;
import dev.lungo.tooling.stream.TokenScore;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes one reply on the engine's thread: it samples each token, decides when to end, and tells a listener. */
public final class ReplyWriter implements Request.Client {
    /** No template has more between the assistant's role and its reply. */
    private static final int MOST_OPENING_TOKENS = 8;

    private final Request request;
    private final ReplyListener listener;
    private final Extras extras;
    private final int[] prompt;
    private final int vocabulary;
    private final Sampler sampler;
    private final TokenMasks.@Nullable Cursor cursor;
    private final ReplyParts parts;
    private final Set<Integer> endTokens;
    private final int maxTokens;
    private final List<TokenScore> promptScores = new ArrayList<>();
    private final IntStream.Builder tokens = IntStream.builder();
    private final long startNanos = System.nanoTime();

    private long firstNanos = startNanos;
    private long lastNanos = startNanos;
    private int written;
    private @Nullable FinishReason reason;

    /**
     * @param copy which of the prompt's replies this is, from 0
     * @throws dev.lungo.LungoException if the prompt leaves no room for a reply, or the options do not fit the model
     */
    public ReplyWriter(
            Engine engine,
            ModelText model,
            Prompt prompt,
            GenerationOptions options,
            int copy,
            Extras extras,
            ReplyListener listener) {
        this.prompt = prompt.tokens();
        this.extras = extras;
        this.listener = listener;
        int length = this.prompt.length;
        int context = engine.limits().context();
        if (length + (extras.promptOnly() ? 0 : 1) > context) {
            throw new ContextLengthException(
                    "The prompt has %d tokens, but the context holds %d, reply included. Shorten it, or load the model with a larger context."
                            .formatted(length, context));
        }
        vocabulary = Math.min(engine.vocabulary(), model.tokenizer().size());
        sampler = new Sampler(Sampling.of(options, model.samplingDefaults()).forCopy(copy), this.prompt, vocabulary);
        sampler.bias(options.logitBias());
        cursor = prompt.masks() == null ? null : prompt.masks().start();
        parts = new ReplyParts(model.tokenizer(), prompt);
        endTokens = extras.ignoresEnd() ? Set.of() : model.endTokens();
        maxTokens = Math.min(options.maxTokens().orElse(Integer.MAX_VALUE), context - length);
        request = new Request(this.prompt, extras.scoresPrompt() ? 0 : length - 1, this);
        request.sharePrefix();
        // Chats part after their system message, and where the next turn drops this one's opening and reasoning.
        IntStream.range(0, length)
                .filter(i -> model.endTokens().contains(this.prompt[i]))
                .findFirst()
                .ifPresent(request::mark);
        request.mark(length - MOST_OPENING_TOKENS);
        if (prompt.followsTool()) {
            request.followTool();
        }
        request.queueAs(options.caller());
        options.timeout().ifPresent(timeout -> request.expireAfter(startNanos, TimeUnit.NANOSECONDS.convert(timeout)));
        if (options.speculation()) {
            // The last token is written, but never read.
            request.speculate(length + maxTokens - 1);
        }
    }

    public Request request() {
        return request;
    }

    @Override
    public void accept(Request request, int position, LogitsRow logits) {
        if (position < prompt.length - 1) {
            promptScores.add(score(logits, prompt[position + 1]));
            return;
        }
        long now = System.nanoTime();
        if (position == prompt.length - 1) {
            firstNanos = now;
            lastNanos = now;
            if (extras.scoresPrompt()) {
                listener.scoredPrompt(promptScores);
            }
        }
        if (extras.promptOnly()) {
            finish(FinishReason.LENGTH);
            return;
        }
        int token;
        try (Span _ = Profiler.global().operation("sample")) {
            token = sampler.next(logits, position, parts.isAfterCall() ? null : cursor);
        }
        if (endTokens.contains(token) || strays(token)) {
            finish(FinishReason.STOP);
            return;
        }
        lastNanos = now;
        write(token, extras.likeliest() == Extras.UNSCORED ? List.of() : List.of(score(logits, token)));
    }

    @Override
    public void ended(@Nullable Throwable failure) {
        if (failure != null) {
            listener.failed(failure);
            return;
        }
        listener.wrote(parts.finish());
        FinishReason why =
                reason != null ? reason : request.hasExpired() ? FinishReason.TIMEOUT : FinishReason.CANCELLED;
        listener.ended(new Ending(
                why == FinishReason.STOP && parts.hasCalls() ? FinishReason.TOOL_CALLS : why,
                parts.isWithinCall(),
                tokens.build().toArray(),
                request.cachedTokens(),
                firstNanos - startNanos,
                lastNanos - firstNanos,
                request.drafted(),
                request.accepted()));
    }

    /**
     * After a call the model chooses freely, and whatever does not lead to another call ends the reply. Under the mask,
     * one that wants to go on in words would be pushed into call after call.
     */
    private boolean strays(int token) {
        return cursor != null && parts.isAfterCall() && !cursor.allows(token);
    }

    private void write(int token, List<TokenScore> scores) {
        written++;
        tokens.add(token);
        if (cursor != null) {
            cursor.accept(token);
        }
        try (Span _ = Profiler.global().operation("detokenize")) {
            listener.wrote(parts.accept(token, scores));
        }
        if (parts.stopped() || (cursor != null && cursor.isComplete())) {
            finish(FinishReason.STOP);
        } else if (written == maxTokens) {
            finish(FinishReason.LENGTH);
        } else {
            request.append(token);
        }
    }

    /** Reads the row anew, since sampling overwrites its copy. */
    private TokenScore score(LogitsRow logits, int token) {
        return Scores.of(logits.readAll(), vocabulary, token, extras.likeliest());
    }

    private void finish(FinishReason why) {
        reason = why;
        request.finish();
    }
}
