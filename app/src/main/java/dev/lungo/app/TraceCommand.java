package dev.lungo.app;

import static java.util.Objects.requireNonNull;

import dev.lungo.app.trace.Analysis;
import dev.lungo.app.trace.DeviceLimits;
import dev.lungo.app.trace.Difference;
import dev.lungo.app.trace.Merge;
import dev.lungo.app.trace.Report;
import dev.lungo.app.trace.Table;
import dev.lungo.app.trace.Tables;
import dev.lungo.runtime.files.WholeFile;
import dev.lungo.tooling.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        description = "Read traces of Lungo's profiler, or of PyTorch's.",
        customSynopsis = {
            "lungo trace summary FILE [--top N] [--json] [--bandwidth GB/S] [--peak GOP/S]",
            "       lungo trace diff BEFORE AFTER [--top N] [--json]",
            "       lungo trace merge FILE... --output FILE [--align clock|steps]",
            "       lungo trace report FILE [--output FILE] [--from MS] [--to MS]",
            "                          [--bandwidth GB/S] [--peak GOP/S]"
        },
        sortOptions = false)
final class TraceCommand implements Subcommand {
    private static final int MAX_MERGED = 4096;

    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(hidden = true)
    List<String> words = new ArrayList<>();

    @Option(names = "--top", paramLabel = "N", order = 1, description = "Rows in each printed table (default: 15).")
    int top = 15;

    @Option(names = "--json", order = 2, description = "Print every row, as one JSON object.")
    boolean json;

    @Option(
            names = "--bandwidth",
            paramLabel = "GB/S",
            order = 3,
            description = "The traced device's limit for reading (default: measured here).")
    @Nullable
    Double bandwidth;

    @Option(
            names = "--peak",
            paramLabel = "GOP/S",
            order = 4,
            description = "Its limit for arithmetic (default: measured here).")
    @Nullable
    Double peak;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            order = 5,
            description = "Where the result goes (default for a report: beside the trace).")
    @Nullable
    String output;

    @Option(
            names = "--align",
            paramLabel = "HOW",
            order = 6,
            description = "Line ranks up by their clock (default), or by the ends of their steps.")
    String align = "clock";

    @Option(
            names = "--from",
            paramLabel = "MS",
            order = 7,
            description = "Start the timeline this long after the first event.")
    double fromMillis;

    @Option(names = "--to", paramLabel = "MS", order = 8, description = "End it this long after the first event.")
    double toMillis = Double.POSITIVE_INFINITY;

    @Override
    public void run(Console console) {
        switch (words.isEmpty() ? "" : words.getFirst()) {
            case "summary" -> {
                expect("summary FILE", 1, 1, "--top", "--json", "--bandwidth", "--peak");
                print(Analysis.of(trace(1)).tables(limits()), console);
            }
            case "diff" -> {
                expect("diff BEFORE AFTER", 2, 2, "--top", "--json");
                print(Difference.of(trace(1), trace(2)), console);
            }
            case "merge" -> {
                expect("merge FILE... --output FILE", 1, MAX_MERGED, "--output", "--align");
                merge(console);
            }
            case "report" -> {
                expect("report FILE", 1, 1, "--output", "--from", "--to", "--bandwidth", "--peak");
                report(console);
            }
            default ->
                throw new UsageException("Name an action: summary, diff, merge or report. See lungo trace --help.");
        }
    }

    private void merge(Console console) {
        if (output == null) {
            throw new UsageException("Say where the merged trace goes, with --output FILE.");
        }
        if (!align.equals("clock") && !align.equals("steps")) {
            throw new UsageException("--align takes clock or steps, not '" + align + "'.");
        }
        List<Path> traces =
                IntStream.range(1, words.size()).mapToObj(this::trace).toList();
        Path file = target(output, traces);
        OutputFile.write(file, Merge.of(traces, align.equals("steps"), console::note)::write);
        console.note("The merged trace is in " + file + ".");
    }

    private void report(Console console) {
        if (!(fromMillis >= 0 && toMillis > fromMillis)) {
            throw new UsageException("--from must be 0 or more, and --to must come after it.");
        }
        Path trace = trace(1);
        Path file = target(
                output != null ? output : trace.toString().replaceFirst("(\\.json)?(\\.gz)?$", ".html"),
                List.of(trace));
        OutputFile.write(file, Report.of(trace, limits(), fromMillis, toMillis)::write);
        console.note("The report is in " + file + ". Open it in a browser.");
    }

    private void print(List<Table> tables, Console console) {
        console.print(json ? Tables.json(tables) : Tables.text(tables, top, Printable::line));
    }

    private DeviceLimits limits() {
        for (Double limit : Arrays.asList(bandwidth, peak)) {
            if (limit != null && !(limit > 0 && Double.isFinite(limit))) {
                throw new UsageException("--bandwidth and --peak take numbers above 0.");
            }
        }
        return new DeviceLimits(bandwidth, peak, Machine::measureLimits);
    }

    private void expect(String usage, int leastFiles, int mostFiles, String... flags) {
        if (words.size() - 1 < leastFiles || words.size() - 1 > mostFiles) {
            throw new UsageException("Use: lungo trace " + usage);
        }
        for (OptionSpec given :
                requireNonNull(spec).commandLine().getParseResult().matchedOptions()) {
            if (!given.inherited() && !List.of(flags).contains(given.longestName())) {
                throw new UsageException(
                        "lungo trace %s does not take %s.".formatted(words.getFirst(), given.longestName()));
            }
        }
        UsageException.requireWithin("--top", top, 1, Integer.MAX_VALUE);
    }

    /** Some actions read it twice, which a pipe would not allow. */
    private Path trace(int word) {
        Path file = Path.of(words.get(word));
        try {
            WholeFile.requirePlain(file);
            Files.newInputStream(file).close();
            return file;
        } catch (IOException e) {
            throw Errors.cannot("read " + file, e);
        }
    }

    private static Path target(String name, List<Path> traces) {
        Path file = OutputFile.checked(name);
        try {
            for (Path trace : traces) {
                if (Files.exists(file) && Files.isSameFile(file, trace)) {
                    throw new UsageException(
                            "The result would replace " + trace + ". Name another file with --output.");
                }
            }
        } catch (IOException e) {
            throw Errors.cannot("write " + file, e);
        }
        return file;
    }
}
