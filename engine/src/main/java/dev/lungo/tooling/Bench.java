package dev.lungo.tooling;

import dev.lungo.LungoException;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.sample.Sampler;
import dev.lungo.engine.sample.Sampling;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import dev.lungo.graph.backend.StepLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Times requests on the engine that users get. All first fill the depth, untimed. Each round then starts them together
 * on a prompt of random tokens and ends when the last has sampled its tokens. The first round is a warm-up.
 */
final class Bench implements Request.Client {
    private static final int MAX_REPEATS = 10_000;

    private final Engine engine;
    private final int depth;
    private final int promptTokens;
    private final int sampledTokens;
    private final int parallel;
    private final double[] tokensPerSecond;
    private final CompletableFuture<double[]> outcome = new CompletableFuture<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private final Sampler sampler;

    // The engine's thread only, once the requests are submitted.
    private final List<Request> arrived = new ArrayList<>();
    private int round = -2;
    private long startNanos;

    Bench(Engine engine, int depth, int parallel, int repeats, int promptTokens, int sampledTokens) {
        StepLimits limits = engine.limits();
        long length = (long) depth + promptTokens + sampledTokens - 1;
        if (depth < 0 || promptTokens < 1 || sampledTokens < 1 || repeats < 1 || repeats > MAX_REPEATS) {
            throw new LungoException("A benchmark needs at least one token, no negative depth, and 1 to %,d repeats."
                    .formatted(MAX_REPEATS));
        }
        if (length > limits.context()) {
            throw new LungoException("The benchmark needs %,d tokens of context, but there are %,d."
                    .formatted(length, limits.context()));
        }
        int most = Math.min(limits.sequences(), limits.pages() / StepLimits.pagesFor((int) length));
        if (parallel < 1 || parallel > most) {
            throw new LungoException(
                    "From 1 to %d requests of this length can run at once, not %d.".formatted(most, parallel));
        }
        this.engine = engine;
        this.depth = depth;
        this.parallel = parallel;
        this.promptTokens = promptTokens;
        this.sampledTokens = sampledTokens;
        tokensPerSecond = new double[repeats];
        sampler = new Sampler(new Sampling(0, 0, 1, 0, 1, 0, 0, 0), new int[0], engine.vocabulary());
    }

    double[] run() {
        // Without any depth, one token brings each request to the start line, and is then forgotten.
        int length = Math.max(1, depth);
        List<Request> requests = Stream.generate(() ->
                        new Request(random.ints(length, 0, engine.vocabulary()).toArray(), length - 1, this))
                .limit(parallel)
                .toList();
        try {
            requests.forEach(engine::submit);
            return engine.await(requests.getFirst(), outcome);
        } finally {
            requests.forEach(engine::cancel);
        }
    }

    @Override
    public void accept(Request request, int position, LogitsRow logits) {
        int token = sampler.next(logits, position);
        if (round >= -1 && request.length() < depth + promptTokens + sampledTokens - 1) {
            request.append(token);
            return;
        }
        arrived.add(request);
        if (arrived.size() == parallel) {
            nextRound();
        }
    }

    @Override
    public void ended(@Nullable Throwable failure) {
        if (failure != null) {
            outcome.completeExceptionally(failure);
        }
    }

    private void nextRound() {
        if (round >= 0) {
            tokensPerSecond[round] =
                    1e9 * parallel * (promptTokens + sampledTokens - 1) / (System.nanoTime() - startNanos);
        }
        if (++round == tokensPerSecond.length) {
            outcome.complete(tokensPerSecond);
            return;
        }
        for (Request request : arrived) {
            request.truncate(depth);
            random.ints(promptTokens, 0, engine.vocabulary()).forEach(request::append);
        }
        arrived.clear();
        startNanos = System.nanoTime();
    }
}
