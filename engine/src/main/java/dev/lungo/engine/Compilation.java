package dev.lungo.engine;

import dev.lungo.LoadOptions;
import dev.lungo.engine.ranks.Job;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.Sharding;
import dev.lungo.models.Checkpoint;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import java.util.Locale;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint compiled for a device, on one rank or several.
 *
 * @param program null on a rank that follows
 * @param tokenBytes what one more token of cache takes in this process
 */
record Compilation(
        @Nullable Program program, int vocabulary, long weightBytes, long tokenBytes, int stripes, boolean onGpu) {
    /** @param job null for one rank */
    static Compilation of(
            Checkpoint checkpoint, Backend backend, LoadOptions options, Diagnostics diagnostics, @Nullable Job job) {
        Network network = LoadedModel.network(checkpoint, options);
        int trainedContext = Math.min(checkpoint.contextLength(), network.positionLimit());
        int vocabulary = Math.min(network.vocabulary(), network.logits().width());
        MemoryBudget memory = MemoryBudget.of(backend);
        Job.Needs whole = needs(network, backend, options, 1);
        BiFunction<Job.Needs, MemoryBudget, StepLimits> capacity = (needs, budget) -> Capacity.limits(
                options,
                trainedContext,
                needs.weightBytes(),
                needs.stepBytesPerToken(),
                needs.tokenBytes(),
                budget,
                diagnostics.wantsSmallCache() ? 1 : options.parallel());
        if (job == null) {
            ProgramOptions own = programOptions(
                    capacity.apply(whole, memory),
                    options,
                    diagnostics,
                    options.threads().orElse(0),
                    null);
            return new Compilation(
                    backend.compile(network, own),
                    vocabulary,
                    whole.weightBytes(),
                    whole.tokenBytes(),
                    1,
                    memory.onGpu());
        }
        job.agree(network, trainedContext);
        Sharding sharding = Sharding.of(
                network,
                options.contextParallel(),
                options.cpMode().map("ring"::equals).orElse(null),
                options.tensorParallel());
        int stripes = sharding.stripes();
        StepLimits chosen = job.limits(
                rank -> needs(sharding.part(network, rank), backend, options, stripes), sharding, memory, capacity);
        StepLimits limits = new StepLimits(
                chosen.tokens(), chosen.sequences(), chosen.context(), Math.ceilDiv(chosen.pages(), stripes) * stripes);
        Program program = job.compile(
                network,
                sharding,
                diagnostics.poison() ? vocabulary - 1 : 0,
                (part, rank, threads) ->
                        backend.compile(part, programOptions(limits, options, diagnostics, threads, rank)));
        return new Compilation(program, vocabulary, whole.weightBytes(), whole.tokenBytes(), stripes, false);
    }

    private static Job.Needs needs(Network network, Backend backend, LoadOptions options, int stripes) {
        return new Job.Needs(
                backend.weightBytes(network),
                Capacity.stepBytesPerToken(network),
                Math.ceilDiv(LoadedModel.kvType(options).bytesPerToken(network.states()), stripes));
    }

    private static ProgramOptions programOptions(
            StepLimits limits, LoadOptions options, Diagnostics diagnostics, int threads, @Nullable Rank rank) {
        return new ProgramOptions(
                limits,
                LoadedModel.kvType(options),
                threads,
                options.isa().orElse(null),
                diagnostics.executorOptions(),
                PlanStore.at(options.planStore().orElseGet(Home::planStore)),
                PlanMode.valueOf(options.plans().toUpperCase(Locale.ROOT)),
                options.sameBits(),
                Home.kernelCache(),
                rank);
    }
}
