package dev.lungo.engine;

import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import dev.lungo.tooling.stream.Delta;
import dev.lungo.tooling.stream.Ending;
import dev.lungo.tooling.stream.Extras;
import dev.lungo.tooling.stream.ReplyListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** A reply that a thread waits for, whole or piece by piece. */
public final class Generation implements ReplyListener {
    public record Result(int[] prompt, Delta content, Ending ending) {
        public String text() {
            return content.text();
        }

        public FinishReason reason() {
            return ending.reason();
        }

        public int[] tokens() {
            return ending.tokens();
        }
    }

    /** Ends the queue of unread deltas, all of which show something. */
    private static final Delta END = Delta.join(List.of());

    private final Engine engine;
    private final int[] prompt;
    private final Request request;
    private final BlockingQueue<Delta> unread = new LinkedBlockingQueue<>();
    private final CompletableFuture<Result> outcome = new CompletableFuture<>();
    /** The engine's thread only. */
    private final List<Delta> deltas = new ArrayList<>();

    /** Continues the tokens. */
    public static Generation start(LoadedModel model, int[] prompt, GenerationOptions options) {
        return start(model.generator(), model.text(), model.text().completion(prompt, options), options);
    }

    public static Generation start(Engine engine, ModelText text, Prompt prompt, GenerationOptions options) {
        Generation generation = new Generation(engine, text, prompt, options);
        engine.submit(generation.request);
        return generation;
    }

    private Generation(Engine engine, ModelText text, Prompt prompt, GenerationOptions options) {
        this.engine = engine;
        this.prompt = prompt.tokens();
        request = new ReplyWriter(engine, text, prompt, options, 0, Extras.NONE, this).request();
    }

    /** Waits for more text; null at the end. */
    public @Nullable String nextPiece() {
        for (Delta delta = nextDelta(); delta != null; delta = nextDelta()) {
            if (!delta.text().isEmpty()) {
                return delta.text();
            }
        }
        return null;
    }

    /** Waits for more of any part; null at the end. */
    public @Nullable Delta nextDelta() {
        try {
            Delta delta = unread.take();
            if (!delta.showsNothing()) {
                return delta;
            }
            unread.add(END);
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
    public void wrote(Delta delta) {
        deltas.add(delta);
        if (!delta.showsNothing()) {
            unread.add(delta);
        }
    }

    @Override
    public void ended(Ending ending) {
        outcome.complete(new Result(prompt, Delta.join(deltas), ending));
        unread.add(END);
    }

    @Override
    public void failed(Throwable failure) {
        outcome.completeExceptionally(failure);
        unread.add(END);
    }
}
