package dev.lungo.engine;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.observe.FlightEvents;
import dev.lungo.engine.observe.ProfilerSetUp;
import dev.lungo.engine.schedule.Engine;
import dev.lungo.engine.schedule.PagePool;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.hub.Hub;
import dev.lungo.models.hub.Need;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongSupplier;

/** A checkpoint compiled for a device, with its engine running. The files are closed again. */
public final class LoadedModel implements AutoCloseable {
    private final Program program;
    private final Engine engine;
    private final CompletableFuture<ModelText> text;
    private final String summary;
    private final LongSupplier uncommittedBytes;

    /** @throws LungoException if the model cannot be found, read or run here */
    public static LoadedModel load(String model, LoadOptions options, Diagnostics diagnostics) {
        ProfilerSetUp.once();
        FlightEvents.Timing event = FlightEvents.beginLoad();
        try (Span span = Profiler.global().operation("load")) {
            LoadedModel loaded = read(model, options, diagnostics);
            span.put("model", model).put("summary", loaded.summary);
            FlightEvents.endLoad(event, model, loaded.summary);
            return loaded;
        }
    }

    private static LoadedModel read(String model, LoadOptions options, Diagnostics diagnostics) {
        return Failures.translate(() -> {
            Backend backend = Backends.usable(options.device());
            refuseBeforeDownloading(model, options);
            try (Checkpoint checkpoint = open(model, Need.WEIGHTS, options)) {
                CompletableFuture<ModelText> text = new CompletableFuture<>();
                Thread.ofPlatform().name("lungo-tokenizer").daemon().start(() -> {
                    try {
                        text.complete(Failures.translate(() -> new ModelText(checkpoint, options)));
                    } catch (RuntimeException | Error e) {
                        text.completeExceptionally(e);
                    }
                });
                try {
                    return new LoadedModel(checkpoint, backend, options, diagnostics, text);
                } finally {
                    // The reader must be done with the files before they are closed.
                    text.handle((_, _) -> true).join();
                }
            }
        });
    }

    /** A hub model's small files tell whether its gigabytes of safetensors would be of any use. */
    private static void refuseBeforeDownloading(String model, LoadOptions options) {
        Path small = Hub.fromEnvironment().resolve(model, Need.TOKENIZER, options.downloadListener()::progress);
        if (Files.isDirectory(small) && small.startsWith(Hub.fromEnvironment().cache())) {
            try (Checkpoint checkpoint = Checkpoint.open(small)) {
                checkpoint.requireSupported();
            }
        }
    }

    /** Finds a model's files, downloading those that are needed. */
    public static Checkpoint open(String model, Need need, LoadOptions options) {
        return Checkpoint.open(Hub.fromEnvironment().resolve(model, need, options.downloadListener()::progress));
    }

    public static Network network(Checkpoint checkpoint, LoadOptions options) {
        return checkpoint.network(options.quantize()
                .map(type -> ElementType.valueOf(type.toUpperCase(Locale.ROOT)))
                .orElse(null));
    }

    public static KvType kvType(LoadOptions options) {
        return KvType.valueOf(options.kvType().toUpperCase(Locale.ROOT));
    }

    private LoadedModel(
            Checkpoint checkpoint,
            Backend backend,
            LoadOptions options,
            Diagnostics diagnostics,
            CompletableFuture<ModelText> text) {
        this.text = text;
        Network network = network(checkpoint, options);
        long weightBytes = backend.weightBytes(network);
        KvType kvType = kvType(options);
        int trainedContext = Math.min(checkpoint.contextLength(), network.positionLimit());
        long tokenBytes = kvType.bytesPerToken(network.states());
        MemoryBudget memory = MemoryBudget.of(backend);
        StepLimits limits = Capacity.limits(
                options,
                trainedContext,
                weightBytes,
                Capacity.stepBytesPerToken(network),
                tokenBytes,
                memory,
                diagnostics.wantsSmallCache() ? 1 : options.parallel());
        program = backend.compile(
                network,
                new ProgramOptions(
                        limits,
                        kvType,
                        options.threads().orElse(0),
                        options.isa().orElse(null),
                        diagnostics.executorOptions(),
                        PlanStore.at(options.planStore().orElseGet(Home::planStore)),
                        PlanMode.valueOf(options.plans().toUpperCase(Locale.ROOT)),
                        options.sameBits(),
                        Home.kernelCache()));
        summary = String.format(
                Locale.ROOT,
                "%s, %,d MB of weights, context %,d, %s kernels on %s",
                checkpoint.architecture(),
                Math.ceilDiv(weightBytes, 1 << 20),
                limits.context(),
                program.kernels(),
                program.hardware());
        try {
            PagePool pages = new PagePool(
                    limits.pages(), options.prefixCache(), diagnostics.poison() ? program::poison : _ -> {});
            engine = new Engine(
                    program,
                    pages,
                    Math.min(network.vocabulary(), network.logits().width()),
                    options.maxQueue());
            uncommittedBytes = () -> memory.onGpu() ? 0 : pages.untouched() * tokenBytes * StepLimits.PAGE;
            MemoryBudget.UNCOMMITTED.add(uncommittedBytes);
        } catch (RuntimeException | Error e) {
            program.close();
            throw e;
        }
    }

    public Engine engine() {
        return engine;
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
                    : new LungoException("The tokenizer could not be read: " + e.getCause(), e);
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
