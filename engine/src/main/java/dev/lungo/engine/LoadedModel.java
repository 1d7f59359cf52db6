package dev.lungo.engine;

import static java.util.Objects.requireNonNull;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.observe.FlightEvents;
import dev.lungo.engine.observe.ProfilerSetUp;
import dev.lungo.engine.ranks.Job;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.PagePool;
import dev.lungo.engine.schedule.SeatPool;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.family.Purpose;
import dev.lungo.models.hub.Need;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** A checkpoint compiled for a device, with its engine running. The files are closed again. */
public final class LoadedModel implements AutoCloseable {
    private static final int FEW_SEATS = 8;

    private final Program program;
    private final Engine engine;
    private final CompletableFuture<ModelText> text;
    private final String summary;
    private final Purpose purpose;
    private final boolean judges;
    private final LongSupplier uncommittedBytes;

    /** @throws LungoException if the model cannot be found, read or run here */
    public static LoadedModel load(String model, LoadOptions options, Diagnostics diagnostics) {
        if (isFollower(options)) {
            throw new LungoException(
                    "Only rank 0 can use a model. Call Lungo.follow first, which runs the other ranks.");
        }
        ProfilerSetUp.once();
        FlightEvents.Timing event = FlightEvents.beginLoad();
        try (Span span = Profiler.global().operation("load")) {
            LoadedModel loaded = inJob(options, job -> read(model, options, diagnostics, job));
            span.put("model", model).put("summary", loaded.summary);
            FlightEvents.endLoad(event, model, loaded.summary);
            return loaded;
        }
    }

    /** As {@link dev.lungo.Lungo#follow}. */
    public static boolean follow(String model, LoadOptions options, Diagnostics diagnostics) {
        if (!isFollower(options)) {
            return false;
        }
        ProfilerSetUp.once();
        inJob(options, job -> {
                    try (Span _ = Profiler.global().operation("load");
                            Checkpoint checkpoint = Checkpoints.open(model, Need.WEIGHTS, options)) {
                        var _ = Compilation.of(
                                checkpoint, Backends.usable(options.device()), options, diagnostics, job.orElseThrow());
                        return job.orElseThrow();
                    }
                })
                .follow();
        return true;
    }

    private static boolean isFollower(LoadOptions options) {
        return Job.isLaunched(options) && Ranks.launchedRank().orElse(0) > 0;
    }

    /** The ranks meet before anything else can fail, so that each hears of the others' failures. */
    private static <T> T inJob(LoadOptions options, Function<Optional<Job>, T> load) {
        Optional<Job> job =
                Job.size(options) == 1 ? Optional.empty() : Optional.of(Failures.translate(() -> Job.start(options)));
        try {
            return Failures.translate(() -> load.apply(job));
        } catch (RuntimeException | Error e) {
            job.ifPresent(ranks -> ranks.abandon(e));
            throw e;
        }
    }

    private static LoadedModel read(String model, LoadOptions options, Diagnostics diagnostics, Optional<Job> job) {
        Backend backend = Backends.usable(options.device());
        Checkpoints.refuseBeforeDownloading(model, options);
        try (Checkpoint checkpoint = Checkpoints.open(model, Need.WEIGHTS, options)) {
            CompletableFuture<ModelText> text = new CompletableFuture<>();
            Thread.ofPlatform().name("lungo-tokenizer").daemon().start(() -> {
                try {
                    text.complete(Failures.translate(() -> new ModelText(checkpoint, options)));
                } catch (RuntimeException | Error e) {
                    text.completeExceptionally(e);
                }
            });
            try {
                Compilation compiled = Compilation.of(checkpoint, backend, options, diagnostics, job.orElse(null));
                return new LoadedModel(checkpoint, compiled, options, diagnostics, text);
            } finally {
                // The reader must be done with the files before they are closed.
                text.handle((_, _) -> true).join();
            }
        }
    }

    private LoadedModel(
            Checkpoint checkpoint,
            Compilation compiled,
            LoadOptions options,
            Diagnostics diagnostics,
            CompletableFuture<ModelText> text) {
        this.text = text;
        program = requireNonNull(compiled.program());
        purpose = checkpoint.purpose();
        judges = checkpoint.judges();
        StepLimits limits = program.step().limits();
        summary = String.format(
                Locale.ROOT,
                "%s, %,d MB of weights, context %,d, %s kernels on %s",
                checkpoint.architecture(),
                Math.ceilDiv(compiled.needs().weightBytes(), 1 << 20),
                limits.context(),
                program.kernels(),
                program.hardware());
        int seatCount = limits.seats().count();
        if (seatCount > 0 && seatCount < Math.min(limits.sequences(), FEW_SEATS)) {
            System.getLogger("dev.lungo")
                    .log(
                            System.Logger.Level.WARNING,
                            "Memory holds the windows or recurrent state of only %d sequences, snapshots of prefixes included, so few requests run at once. Lower step-tokens, or use a smaller model."
                                    .formatted(seatCount));
        }
        try {
            SeatPool seats = new SeatPool(
                    limits.seats().count(),
                    compiled.isRecurrent(),
                    program::copySeat,
                    diagnostics.poison() ? program::poisonSeat : _ -> {});
            PagePool pages = new PagePool(
                    limits.pages(),
                    compiled.stripes(),
                    options.prefixCache() && !compiled.readsWholeTexts(),
                    diagnostics.poison() ? program::poison : _ -> {},
                    seats);
            engine = new Engine(
                    program,
                    pages,
                    compiled.vocabulary(),
                    compiled.outputs(),
                    compiled.readsWholeTexts(),
                    options.maxQueue());
            Job.Needs needs = compiled.needs();
            uncommittedBytes = () -> compiled.onGpu()
                    ? 0
                    : pages.untouched() * needs.tokenBytes() * StepLimits.PAGE + seats.untouched() * needs.seatBytes();
            MemoryBudget.UNCOMMITTED.add(uncommittedBytes);
        } catch (RuntimeException | Error e) {
            program.close();
            throw e;
        }
    }

    public Engine engine() {
        return engine;
    }

    /** The engine, for work that needs the logits of next tokens. */
    public Engine generator() {
        if (purpose instanceof Purpose.Generate) {
            return engine;
        }
        throw cannot("predict text", "a language model");
    }

    public Purpose purpose() {
        return purpose;
    }

    /** As {@link Checkpoint#judges}. */
    public boolean judges() {
        return judges;
    }

    public LungoException cannot(String action, String better) {
        String own = switch (purpose) {
            case Purpose.Generate _ -> "generates text";
            case Purpose.Embed _ -> "is an embedder";
            case Purpose.Rank _ -> "is a reranker";
        };
        return new LungoException("This model %s, and cannot %s. Use %s.".formatted(own, action, better));
    }

    /** For its descriptions and plans: only the engine's thread may run it. */
    public Program program() {
        return program;
    }

    /** @throws LungoException if the model has no usable tokenizer, which token ids alone never need */
    public ModelText text() {
        try {
            return text.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof LungoException cause
                    ? cause
                    : new LungoException(
                            "The tokenizer could not be read: " + Failures.reason(requireNonNull(e.getCause())), e);
        }
    }

    public String summary() {
        return summary;
    }

    @Override
    public void close() {
        engine.close();
        MemoryBudget.UNCOMMITTED.remove(uncommittedBytes);
    }
}
