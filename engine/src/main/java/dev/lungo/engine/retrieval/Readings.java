package dev.lungo.engine.retrieval;

import dev.lungo.LungoException;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has the model read many texts, and keeps a row from the end of each. They share steps with each other and with other
 * callers: a step's worth are under way at a time, and each that ends leaves its place to the next.
 */
public final class Readings {
    /** @param secondText where the second text of a pair begins */
    record Input(int[] tokens, int secondText) {
        Input(int[] tokens) {
            this(tokens, Integer.MAX_VALUE);
        }
    }

    private final Engine engine;
    private final List<Input> inputs;
    private final Consumer<Request> prepare;
    private final UnaryOperator<float[]> keep;
    private final float[][] rows;
    private final CompletableFuture<List<float[]>> outcome = new CompletableFuture<>();
    private final Set<Request> underWay = ConcurrentHashMap.newKeySet();
    // The engine's thread only, once the first requests are submitted.
    private int begun;
    private int ended;

    /** @param keep gives what to keep of a row, which is reused afterwards */
    Readings(Engine engine, List<Input> inputs, Consumer<Request> prepare, UnaryOperator<float[]> keep) {
        this.engine = engine;
        this.inputs = inputs;
        this.prepare = prepare;
        this.keep = keep;
        rows = new float[inputs.size()][];
        inputs.forEach(input -> engine.requireReadable(input.tokens));
        if (inputs.isEmpty()) {
            engine.requireOpen();
            outcome.complete(List.of());
        } else {
            engine.submit(Stream.generate(this::next)
                    .limit(Math.min(inputs.size(), engine.limits().sequences()))
                    .toList());
        }
    }

    /** In all the texts. */
    public int tokens() {
        return inputs.stream().mapToInt(input -> input.tokens.length).sum();
    }

    /** In the order of the texts. Its callbacks run on the engine's thread. */
    public CompletionStage<List<float[]>> rows() {
        return outcome;
    }

    public List<float[]> await() {
        return Engine.await(outcome, this::cancel);
    }

    public void cancel() {
        fail(new LungoException("The call was cancelled."));
    }

    private void fail(Throwable failure) {
        if (outcome.completeExceptionally(failure)) {
            underWay.forEach(engine::cancel);
        }
    }

    private Request next() {
        Input input = inputs.get(begun);
        Reader reader = new Reader(begun++);
        Request request = new Request(input.tokens, input.tokens.length - 1, reader);
        request.beginSecondText(input.secondText);
        prepare.accept(request);
        underWay.add(request);
        return request;
    }

    private final class Reader implements Request.Client {
        private final int index;

        Reader(int index) {
            this.index = index;
        }

        @Override
        public void accept(Request request, int position, LogitsRow row) {
            rows[index] = keep.apply(row.readAll());
            underWay.remove(request);
            request.finish();
        }

        @Override
        public @Nullable Request successor() {
            return begun < inputs.size() && !outcome.isDone() ? next() : null;
        }

        @Override
        public void ended(@Nullable Throwable failure) {
            if (failure != null) {
                fail(failure);
            } else if (++ended == rows.length) {
                outcome.complete(List.of(rows));
            }
        }
    }
}
