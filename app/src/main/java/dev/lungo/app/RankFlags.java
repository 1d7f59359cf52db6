package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.runtime.collectives.GroupOptions;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.tooling.Machine;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that spread a model over ranks. */
final class RankFlags {
    @Option(
            names = "--cp",
            paramLabel = "N",
            order = 70,
            description = "Ranks that share the tokens and the cache (default: 1).")
    int contextRanks = 1;

    @Option(
            names = "--cp-mode",
            paramLabel = "MODE",
            order = 71,
            description = "ulysses or ring (default: ulysses if the KV heads divide by --cp).")
    @Nullable
    String mode;

    @Option(
            names = "--tp",
            paramLabel = "N",
            order = 72,
            description = "Ranks that share the weights (default: 1). There are cp times tp in all.")
    int tensorRanks = 1;

    @Option(
            names = "--check",
            paramLabel = "LEVEL",
            order = 73,
            description = "How often ranks compare their calls: off, step (default) or strict.")
    String check = "step";

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            order = 74,
            description = "How long a rank waits for another (default: 60).")
    double timeoutSeconds = 60;

    /** @throws IllegalArgumentException for a value that could never work */
    void applyTo(LoadOptions.Builder builder) {
        builder.contextParallel(contextRanks)
                .tensorParallel(tensorRanks)
                .collectiveCheck(check)
                .collectiveTimeout(Duration.ofMillis((long) (1000 * timeoutSeconds)));
        Optional.ofNullable(mode).ifPresent(builder::cpMode);
    }

    /** This process's rank, if a launcher has started one for each. */
    OptionalInt launchedRank() {
        return (contextRanks > 1 || tensorRanks > 1) && Ranks.launchedSize() > 1
                ? Ranks.launchedRank()
                : OptionalInt.empty();
    }

    /** {@code run.json.gz} becomes {@code run.rank0.json.gz}. */
    String fileOfThisRank(String name) {
        return launchedRank().isEmpty()
                ? name
                : name.replaceFirst(
                        "(\\.json)?(\\.gz)?$", ".rank" + launchedRank().getAsInt() + "$0");
    }

    /** A rank that fails before it has met the others would leave them waiting for it. */
    static void tellOtherRanks(RuntimeException failure) {
        try (ProcessGroup world = Ranks.mpi(GroupOptions.defaults().withRecorderFolder(Machine.flightRecorders()))) {
            world.abort(String.valueOf(failure.getMessage()));
        } catch (IllegalStateException alreadyMet) {
            // They have heard of it then.
        }
    }
}
