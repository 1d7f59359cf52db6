package dev.lungo.app.server;

import dev.lungo.tooling.Served;
import dev.lungo.tooling.stream.Delta;
import dev.lungo.tooling.stream.Ending;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** One model's meters. */
final class ModelMetrics {
    /** 1, 2 and 5 in each decade, from a millisecond to 500 seconds. */
    static final Duration[] BUCKETS = LongStream.iterate(1, millis -> millis <= 100_000, millis -> 10 * millis)
            .flatMap(millis -> LongStream.of(millis, 2 * millis, 5 * millis))
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Served model;
    private final Tags tags;
    private final Timer firstToken;
    private final Timer perToken;
    private final Counter generated;
    private final Counter tuned;

    ModelMetrics(String name, Served model, MeterRegistry registry) {
        this.registry = registry;
        this.model = model;
        tags = Tags.of("model", name);
        firstToken = timer("time.to.first.token", "From a reply's entry into the queue to its first token");
        perToken = timer("time.per.output.token", "A reply's mean time between tokens");
        generated = counter("generated.tokens", "Tokens written");
        tuned = counter("plans.tuned", "Plans searched for while idle");
        level("requests.running", "Replies that have a place in the steps", Served.Statistics::running);
        level("requests.waiting", "Replies in the queue", Served.Statistics::waiting);
        level("cache.pages", "Pages in the cache", Served.Statistics::pages);
        level("cache.pages.used", "Pages that replies hold", Served.Statistics::usedPages);
        level("cache.pages.kept", "Other pages, kept for their prefix", Served.Statistics::keptPages);
        for (int i = 0; i < model.tokensByRank().size(); i++) {
            int rank = i;
            FunctionCounter.builder(
                            "lungo.rank.tokens",
                            model,
                            served -> served.tokensByRank().get(rank))
                    .description("Tokens in a context rank's shares")
                    .tags(tags.and("rank", Integer.toString(rank)))
                    .register(registry);
        }
        total("padding.rows", "Rows of context ranks' shares that held no token", _ -> model.paddingRows());
        total("steps", "Steps run", Served.Statistics::steps);
        total("preemptions", "Times that a reply gave up its pages", Served.Statistics::preemptions);
        total("prompt.tokens.computed", "Prompt tokens computed", Served.Statistics::computedPromptTokens);
        total("prompt.tokens.cached", "Prompt tokens found in the cache", Served.Statistics::cachedPromptTokens);
        total("plan.hits", "Lookups that found a tuned plan", Served.Statistics::planHits);
        total("plan.misses", "Lookups that did not", Served.Statistics::planMisses);
        level(
                "cache.hit.ratio",
                "The share of all prompt tokens that was cached",
                now -> share(now.cachedPromptTokens(), now.computedPromptTokens()));
        level(
                "plan.hit.ratio",
                "The share of all plan lookups that hit",
                now -> share(now.planHits(), now.planMisses()));
    }

    void wrote(Delta delta) {
        generated.increment(delta.tokens());
    }

    void ended(Ending ending) {
        ended(ending.reason().name().toLowerCase(Locale.ROOT));
        if (ending.prefillNanos() > 0) {
            firstToken.record(ending.prefillNanos(), TimeUnit.NANOSECONDS);
        }
        if (ending.tokens().length > 1) {
            perToken.record(ending.decodeNanos() / (ending.tokens().length - 1), TimeUnit.NANOSECONDS);
        }
    }

    void ended(String reason) {
        registry.counter("lungo.replies", tags.and("finish_reason", reason)).increment();
    }

    void tunedPlan() {
        tuned.increment();
    }

    private static double share(long part, long rest) {
        return part / (double) Math.max(1, part + rest);
    }

    private Timer timer(String name, String description) {
        return Timer.builder("lungo." + name)
                .description(description)
                .tags(tags)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    private Counter counter(String name, String description) {
        return Counter.builder("lungo." + name)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private void level(String name, String description, ToDoubleFunction<Served.Statistics> reading) {
        Gauge.builder("lungo." + name, model, served -> reading.applyAsDouble(served.statistics()))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private void total(String name, String description, ToDoubleFunction<Served.Statistics> reading) {
        FunctionCounter.builder("lungo." + name, model, served -> reading.applyAsDouble(served.statistics()))
                .description(description)
                .tags(tags)
                .register(registry);
    }
}
