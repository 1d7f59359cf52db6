package dev.lungo.app;

import dev.lungo.LungoException;
import dev.lungo.runtime.collectives.CollectiveException;
import dev.lungo.runtime.collectives.FlightAnalysis;
import dev.lungo.runtime.collectives.GroupOptions;
import dev.lungo.runtime.collectives.Health;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.tooling.Machine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Find why ranks failed, or test and time a cluster.",
        customSynopsis = {
            "lungo collectives analyze [DIR] [--table] [--rank N]... [--group NAME]...",
            "       [mpirun ...] lungo collectives check [--ranks N] [--timeout SECONDS]"
        },
        sortOptions = false)
final class CollectivesCommand implements Subcommand {
    private static final int MAX_THREADS = 64;

    @Parameters(hidden = true)
    List<String> words = new ArrayList<>();

    @Option(names = "--table", order = 1, description = "Show every call, with the ranks side by side.")
    boolean table;

    @Option(
            names = "--rank",
            paramLabel = "N",
            order = 2,
            description = "Only this rank in the table. May be repeated.")
    Set<Integer> shownRanks = new HashSet<>();

    @Option(
            names = "--group",
            paramLabel = "NAME",
            order = 3,
            description = "Only this group in the table. May be repeated.")
    Set<String> shownGroups = new HashSet<>();

    @Option(
            names = "--ranks",
            paramLabel = "N",
            order = 4,
            description = "Without a launcher, how many threads to check (default: 2).")
    int threads = 2;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            order = 5,
            description = "How long a rank waits for another (default: 60).")
    int timeoutSeconds = 60;

    @Override
    public void run(Console console) {
        try {
            if (words.equals(List.of("check"))) {
                check(console);
            } else if (!words.isEmpty() && words.getFirst().equals("analyze") && words.size() <= 2) {
                analyze(
                        FlightAnalysis.of(words.size() == 2 ? Path.of(words.getLast()) : Machine.flightRecorders()),
                        console);
            } else {
                throw new UsageException("Use: lungo collectives analyze [DIR], or lungo collectives check.");
            }
        } catch (CollectiveException e) {
            throw new LungoException(e.summary(), e);
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new LungoException(String.valueOf(e.getMessage()), e);
        }
    }

    private void analyze(FlightAnalysis analysis, Console console) {
        if (table || !shownRanks.isEmpty() || !shownGroups.isEmpty()) {
            printColumns(analysis.table(shownRanks, shownGroups), console);
            console.println("");
        }
        console.println(analysis.report());
    }

    private void check(Console console) {
        UsageException.requireWithin("--ranks", threads, 1, MAX_THREADS);
        UsageException.requireWithin("--timeout", timeoutSeconds, 1, 86_400);
        GroupOptions options = GroupOptions.defaults()
                .withTimeout(Duration.ofSeconds(timeoutSeconds))
                .withRecorderFolder(Machine.flightRecorders());
        List<ProcessGroup> ranks =
                Ranks.launchedRank().isPresent() ? List.of(Ranks.mpi(options)) : Ranks.threads(threads, options);
        ranks.stream()
                .skip(1)
                .forEach(rank -> Thread.ofPlatform().daemon().start(() -> {
                    try (rank) {
                        var _ = ClusterCheck.run(rank);
                    } catch (CollectiveException told) {
                        // Rank 0 reports it.
                    }
                }));
        try (ProcessGroup own = ranks.getFirst()) {
            List<List<String>> timings = ClusterCheck.run(own);
            if (own.rank() == 0) {
                long hosts = own.health().members().stream()
                        .map(Health.Member::host)
                        .distinct()
                        .count();
                console.println("%d ranks over %s, on %d %s, gave the right results."
                        .formatted(own.size(), own.backend(), hosts, hosts == 1 ? "machine" : "machines"));
                printColumns(timings, console);
            }
        }
    }

    private static void printColumns(List<List<String>> rows, Console console) {
        int[] widths = IntStream.range(0, rows.getFirst().size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        for (List<String> row : rows) {
            console.println(IntStream.range(0, widths.length)
                    .mapToObj(column -> row.get(column)
                            + " ".repeat(widths[column] - row.get(column).length()))
                    .collect(Collectors.joining("  "))
                    .stripTrailing());
        }
    }
}
