package dev.lungo.engine;

import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Softmax;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads a text and takes the logits at every position. */
public final class Scoring implements Request.Client {
    /** Sees each position's logits in order, on the engine's thread. It must neither change nor keep them. */
    public interface Observer {
        void accept(int position, float[] logits);
    }

    private final int[] tokens;
    private final Observer observer;
    private final double[] logProbabilities;
    private final CompletableFuture<double[]> outcome = new CompletableFuture<>();

    private Scoring(int[] tokens, Observer observer) {
        this.tokens = tokens;
        this.observer = observer;
        logProbabilities = new double[Math.max(0, tokens.length - 1)];
    }

    /** Gives the log-probability of each token but the first. */
    public static double[] run(Engine engine, int[] tokens, Observer observer) {
        Scoring scoring = new Scoring(tokens, observer);
        Request request = new Request(tokens, 0, scoring);
        engine.submit(request);
        return engine.await(request, scoring.outcome);
    }

    @Override
    public void accept(Request request, int position, LogitsRow row) {
        float[] logits = row.readAll();
        observer.accept(position, logits);
        if (position < logProbabilities.length) {
            logProbabilities[position] = Softmax.logProbability(logits, tokens[position + 1]);
        } else {
            request.finish();
        }
    }

    @Override
    public void ended(@Nullable Throwable failure) {
        if (failure == null) {
            outcome.complete(logProbabilities);
        } else {
            outcome.completeExceptionally(failure);
        }
    }
}
