package dev.lungo.tooling;

import dev.lungo.EmbeddingOptions;
import dev.lungo.LoadOptions;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Scoring;
import dev.lungo.engine.Tuning;
import dev.lungo.engine.retrieval.Retrieval;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.runtime.plans.TuneOutcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A loaded model, for commands that look deeper than the public API does. It needs a tokenizer only to read text. */
public final class Workbench implements AutoCloseable {
    /** Sees each position's logits in order, on the engine's thread. It must neither change nor keep them. */
    public interface LogitsObserver {
        void accept(int position, float[] logits);
    }

    /** {@link TuningScope}, which the command line cannot see. */
    public enum Scope {
        MISSED,
        USUAL,
        ALL
    }

    /**
     * @param settled whether every plan was, within the budget
     * @param stored how many plans this tuning added to the store
     */
    public record Tuned(boolean settled, int stored) {}

    private final LoadedModel model;

    private Workbench(LoadedModel model) {
        this.model = model;
    }

    public static Workbench load(String model, LoadOptions options) {
        return new Workbench(LoadedModel.load(model, options, Diagnostics.fromSystemProperty()));
    }

    public int[] tokenize(String text) {
        return model.text().encode(text, true);
    }

    /** The length of each row of logits. */
    public int vocabulary() {
        return model.engine().vocabulary();
    }

    public int contextLength() {
        return model.engine().limits().context();
    }

    public int stepTokens() {
        return model.engine().limits().tokens();
    }

    /** As {@link dev.lungo.Model#logProbabilities}, showing the logits on the way. */
    public double[] score(int[] tokens, LogitsObserver observer) {
        return Scoring.run(model.generator(), tokens, observer::accept);
    }

    /** As {@link dev.lungo.Model#embed}. */
    public List<float[]> embed(List<String> texts, EmbeddingOptions options) {
        return new Retrieval(model).embed(texts, options, "").await();
    }

    /** Tokens per second, over all requests, of each timed repeat of reading a prompt. */
    public double[] benchPrefill(int promptTokens, int depth, int parallel, int repeats) {
        return new Bench(model.generator(), depth, parallel, repeats, promptTokens, 1).run();
    }

    /** The same for writing a reply. */
    public double[] benchDecode(int replyTokens, int depth, int parallel, int repeats) {
        return new Bench(model.generator(), depth, parallel, repeats, 1, replyTokens).run();
    }

    /** As {@link dev.lungo.Model#tune}, with a line for each search. It fails if it cannot store the plans. */
    public Tuned tune(Duration budget, Scope scope, Consumer<String> progress) {
        TuningScope plans = TuningScope.valueOf(scope.name());
        AtomicInteger stored = new AtomicInteger();
        boolean settled = Tuning.run(model, budget, plans, (number, total, key, outcome) -> {
            if (outcome == TuneOutcome.TUNED) {
                stored.incrementAndGet();
            }
            if (outcome != TuneOutcome.ALREADY_SETTLED) {
                progress.accept(
                        "%d/%d %s%s".formatted(number, total, key, outcome == TuneOutcome.TUNED ? "" : " was cut off"));
            }
        });
        Tuning.save(model);
        return new Tuned(settled, stored.get());
    }

    public String kernels() {
        return model.program().kernels();
    }

    public int threads() {
        return model.program().threads();
    }

    /** The thunks and their dependencies, as text. */
    public String thunkGraph() {
        return model.program().describe();
    }

    @Override
    public String toString() {
        return model.summary();
    }

    @Override
    public void close() {
        model.close();
    }
}
