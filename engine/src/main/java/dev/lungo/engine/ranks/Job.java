package dev.lungo.engine.ranks;

import dev.lungo.LoadOptions;
import dev.lungo.engine.Home;
import dev.lungo.engine.MemoryBudget;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.Sharding;
import dev.lungo.graph.parallel.ShareCounts;
import dev.lungo.runtime.collectives.CheckLevel;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.GroupOptions;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.Ranks;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The ranks of one model, from their start until each has its program. */
public sealed interface Job permits ThreadJob, MpiJob {
    /** Compiles one rank's part. */
    interface Compiler {
        Program compile(Backend backend, Network part, Rank rank, int threads);
    }

    /** What a rank's memory must hold. */
    record Needs(long weightBytes, long stepBytesPerToken, long tokenBytes, long seatBytes) {
        Needs max(Needs other) {
            return new Needs(
                    Math.max(weightBytes, other.weightBytes),
                    Math.max(stepBytesPerToken, other.stepBytesPerToken),
                    Math.max(tokenBytes, other.tokenBytes),
                    Math.max(seatBytes, other.seatBytes));
        }
    }

    /** How many ranks the options ask for. */
    static int size(LoadOptions options) {
        return options.contextParallel() * options.tensorParallel();
    }

    /** Whether the ranks are processes that a launcher has started. */
    static boolean isLaunched(LoadOptions options) {
        return size(options) > 1 && Ranks.launchedSize() > 1;
    }

    static Job start(LoadOptions options) {
        GroupOptions groups = GroupOptions.defaults()
                .withTimeout(options.collectiveTimeout())
                .withRecorderFolder(Home.flightRecorders());
        return isLaunched(options) ? new MpiJob(options, groups) : new ThreadJob(options, groups);
    }

    /** @throws dev.lungo.LungoException if the ranks have different models, settings or versions */
    void agree(Network network, int trainedContext);

    /** @param choose called on rank 0, with the greatest needs and the least memory of any process */
    StepLimits limits(
            IntFunction<Needs> needs,
            Sharding sharding,
            Backend backend,
            BiFunction<Needs, MemoryBudget, StepLimits> choose);

    /** Null on other ranks than 0, which then {@link #follow}. */
    @Nullable
    Leader compile(Network network, Sharding sharding, Backend backend, int paddingToken, Compiler compiler);

    /** Runs this rank until rank 0 closes the model. */
    void follow();

    /** Ends the ranks after a failure to load. */
    void abandon(Throwable failure);

    /** A collective of all ranks. */
    static Rank join(ProcessGroup all, LoadOptions options, Sharding sharding, int paddingToken) {
        CheckedGroup world = CheckedGroup.of(
                all, CheckLevel.valueOf(options.collectiveCheck().toUpperCase(Locale.ROOT)));
        return new Rank(
                sharding,
                world,
                world.split("cp", sharding.tensorRank(all.rank())),
                world.split("tp", sharding.contextRank(all.rank())),
                new ShareCounts(sharding.contextRanks()),
                null,
                paddingToken);
    }
}
