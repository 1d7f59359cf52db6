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
import dev.lungo.models.family.Purpose;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.plans.PlanStore;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint compiled for a device, on one rank or several.
 *
 * @param program null on a rank that follows
 * @param outputs the length of a sampled row
 * @param needs of the whole network
 */
record Compilation(
        @Nullable Program program,
        int vocabulary,
        int outputs,
        Job.Needs needs,
        int stripes,
        boolean isRecurrent,
        boolean readsWholeTexts,
        boolean onGpu) {
    /** @param job null for one rank */
    static Compilation of(
            Checkpoint checkpoint, Backend backend, LoadOptions options, Diagnostics diagnostics, @Nullable Job job) {
        Network network = Checkpoints.network(checkpoint, options);
        int longest = Math.min(
                options.context().isPresent() ? checkpoint.contextLength() : checkpoint.usualContext(),
                network.positionLimit());
        boolean generates = checkpoint.purpose() instanceof Purpose.Generate;
        int vocabulary =
                generates ? Math.min(network.vocabulary(), network.logits().width()) : network.vocabulary();
        int sequences = diagnostics.wantsSmallCache() ? 1 : options.parallel();

        Sizing alone = new Sizing(network, backend, options, longest, 1, sequences);
        Job.Needs whole = alone.needs(network);
        int stripes = 1;
        Program program;
        if (job == null) {
            program = backend.compile(
                    network,
                    programOptions(
                            alone.limits(whole, MemoryBudget.of(backend)),
                            options,
                            diagnostics,
                            options.threads().orElse(0),
                            null));
        } else {
            job.agree(network, longest);
            Sharding sharding = Sharding.of(
                    network,
                    options.contextParallel(),
                    options.cpMode().map("ring"::equals).orElse(null),
                    options.tensorParallel());
            stripes = sharding.stripes();
            Sizing sizing = new Sizing(network, backend, options, longest, stripes, sequences);
            StepLimits limits =
                    job.limits(rank -> sizing.needs(sharding.part(network, rank)), sharding, backend, sizing::limits);
            program = job.compile(
                    network,
                    sharding,
                    backend,
                    diagnostics.poison() ? vocabulary - 1 : 0,
                    (own, part, rank, threads) ->
                            own.compile(part, programOptions(limits, options, diagnostics, threads, rank)));
        }
        return new Compilation(
                program,
                vocabulary,
                generates ? vocabulary : network.logits().width(),
                whole,
                stripes,
                !network.recurrences().isEmpty(),
                network.readsWholeTexts(),
                !options.device().equals("cpu"));
    }

    private static ProgramOptions programOptions(
            StepLimits limits, LoadOptions options, Diagnostics diagnostics, int threads, @Nullable Rank rank) {
        return new ProgramOptions(
                limits,
                Sizing.kvType(options),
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
