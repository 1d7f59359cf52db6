package dev.lungo.tooling;

import dev.lungo.EmbeddingOptions;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.RerankOptions;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.Failures;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.ModelText;
import dev.lungo.engine.Prompt;
import dev.lungo.engine.ReplyWriter;
import dev.lungo.engine.Tuning;
import dev.lungo.engine.ranks.Leader;
import dev.lungo.engine.retrieval.Readings;
import dev.lungo.engine.retrieval.Retrieval;
import dev.lungo.engine.schedule.Counters;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.Request;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.models.family.Purpose;
import dev.lungo.runtime.collectives.Health;
import dev.lungo.runtime.plans.PlanStatistics;
import dev.lungo.runtime.plans.TuneOutcome;
import dev.lungo.tooling.stream.Extras;
import dev.lungo.tooling.stream.ReplyListener;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** A loaded model as a server needs it: nothing here waits for a reply. Thread-safe. */
public final class Served implements AutoCloseable {
    /** A prompt with its compiled constraints. Any number of one request's replies may use it. */
    public static final class Input {
        private final Prompt prompt;

        private Input(Prompt prompt) {
            this.prompt = prompt;
        }

        /** The caller must not change them. */
        public int[] tokens() {
            return prompt.tokens();
        }

        /** Roughly the heap that its constraints take. */
        public long constraintBytes() {
            return prompt.masks() == null ? 0 : prompt.masks().heapBytes();
        }
    }

    public record Job(Input input, GenerationOptions options, int copy, Extras extras, ReplyListener listener) {}

    /**
     * Texts that the model is reading.
     *
     * @param outcome a vector or a score for each. Its callbacks run on the engine's thread
     */
    public record Rows(int tokens, CompletionStage<List<float[]>> outcome, Runnable cancel) {}

    /** The first five are levels, and the rest totals. */
    public record Statistics(
            int running,
            int waiting,
            int pages,
            int usedPages,
            int keptPages,
            long steps,
            long preemptions,
            long computedPromptTokens,
            long cachedPromptTokens,
            long planHits,
            long planMisses) {}

    private final LoadedModel model;
    private final ModelText text;

    private Served(LoadedModel model) {
        this.model = model;
        text = model.text();
        if (model.purpose() instanceof Purpose.Generate) {
            text.prepareForConstraints();
        }
    }

    public static Served load(String name, LoadOptions options) {
        LoadedModel model = LoadedModel.load(name, options, Diagnostics.fromSystemProperty());
        try {
            return new Served(model);
        } catch (RuntimeException e) {
            model.close();
            throw e;
        }
    }

    /** @param messages as OpenAI's API has them, with each content a string */
    public Input chat(List<?> messages, Map<?, ?> templateArguments, GenerationOptions options) {
        var _ = model.generator();
        return new Input(text.chat(messages, templateArguments, options));
    }

    public List<Input> completions(List<int[]> prompts, GenerationOptions options) {
        prompts.forEach(model.generator()::requireReadable);
        Prompt shared = text.completion(new int[0], options);
        return prompts.stream()
                .map(tokens -> new Input(shared.withTokens(tokens)))
                .toList();
    }

    /**
     * Starts all of one caller's jobs, or none.
     *
     * @return cancels them
     */
    public Runnable start(List<Job> jobs) {
        Engine engine = model.engine();
        engine.requireRoom(jobs.getFirst().options.caller(), jobs.size());
        List<Request> requests = jobs.stream()
                .map(job -> new ReplyWriter(
                                engine, text, job.input.prompt, job.options, job.copy, job.extras, job.listener)
                        .request())
                .toList();
        engine.submit(requests);
        return () -> requests.forEach(engine::cancel);
    }

    public Rows embed(List<String> texts, EmbeddingOptions options, String caller) {
        return rows(new Retrieval(model).embed(texts, options, caller));
    }

    public Rows embedTokens(List<int[]> texts, EmbeddingOptions options, String caller) {
        return rows(new Retrieval(model).embedTokens(texts, options, caller));
    }

    public Rows rerank(String query, List<String> documents, RerankOptions options, String caller) {
        return rows(new Retrieval(model).rerank(query, documents, options, caller));
    }

    private static Rows rows(Readings readings) {
        return new Rows(readings.tokens(), readings.rows(), readings::cancel);
    }

    /** Refuses early, before a request is worth reading. */
    public void requireRoom() {
        model.engine().requireAnyRoom();
    }

    /** Control tokens that the text spells are read as such. */
    public int[] tokenize(String input, boolean addSpecialTokens) {
        return text.encode(input, addSpecialTokens);
    }

    public String detokenize(int[] tokens) {
        return Failures.translate(() -> text.tokenizer().decode(tokens));
    }

    /** The UTF-8 that a token stands for, which may be part of a character. */
    public byte[] bytes(int token) {
        return token < text.tokenizer().size() ? text.tokenizer().bytes(token) : new byte[0];
    }

    /** The model's own, or else 1. */
    public double usualTemperature() {
        return text.declaredTemperature().orElse(1);
    }

    public boolean templateMentions(String variable) {
        return text.templateMentions(variable);
    }

    public int contextLength() {
        return model.engine().limits().context();
    }

    public boolean isRunning() {
        return model.engine().isOpen();
    }

    /** @throws LungoException with the reason if it has stopped */
    public void requireRunning() {
        Failures.run(model.engine()::requireOpen);
    }

    public void whenStopped(Runnable action) {
        model.engine().whenEnded(action);
    }

    /** Empty for one rank. */
    public List<Health> health() {
        return model.program() instanceof Leader leader ? leader.health() : List.of();
    }

    /** The tokens that each context rank has computed. Empty for one. */
    public List<Long> tokensByRank() {
        return model.program() instanceof Leader leader && leader.sharding().contextRanks() > 1
                ? leader.counts().tokens()
                : List.of();
    }

    public long paddingRows() {
        return model.program() instanceof Leader leader ? leader.counts().padding() : 0;
    }

    public Statistics statistics() {
        Engine engine = model.engine();
        Counters counters = engine.counters();
        PlanStatistics plans = model.program().plans().statistics();
        int running = counters.running.get();
        return new Statistics(
                running,
                Math.max(0, engine.unfinished() - running),
                engine.limits().pages(),
                counters.usedPages.get(),
                counters.keptPages.get(),
                counters.steps.get(),
                counters.preemptions.get(),
                counters.computedPromptTokens.get(),
                counters.cachedPromptTokens.get(),
                plans.hits(),
                plans.misses());
    }

    /** Searches for the plans that steps have gone without. An interrupt ends it with a {@link LungoException}. */
    public void tuneMissedPlans(Duration budget, Runnable afterEachSearch) {
        Tuning.run(model, budget, TuningScope.MISSED, (_, _, _, outcome) -> {
            if (outcome == TuneOutcome.TUNED) {
                afterEachSearch.run();
            }
        });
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
