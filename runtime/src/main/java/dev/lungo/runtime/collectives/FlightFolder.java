package dev.lungo.runtime.collectives;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds and reads a job's recorders. */
final class FlightFolder {
    private static final Pattern RECORDER = Pattern.compile("rank\\d+\\.(flight|json)");

    private static final int MAX_JOBS = 32;

    private FlightFolder() {}

    /** The folder itself if it has recorders, or else the newest job in it. */
    static Path jobIn(Path folder) {
        return recorders(folder).isEmpty()
                ? list(folder).stream()
                        .filter(each -> name(each).startsWith(FlightAnalysis.JOB_PREFIX)
                                && Files.isDirectory(each)
                                && !recorders(each).isEmpty())
                        .max(Comparator.naturalOrder())
                        .orElseThrow(() -> new IllegalArgumentException(
                                folder + " has no flight recorders, such as rank0.flight or rank0.json."))
                : folder;
    }

    /** Jobs that fail leave their recorders, and one that is started again and again would fill the disk. */
    static void keepNewestJobs(Path folder) {
        try {
            list(folder).reversed().stream()
                    .filter(each -> name(each).startsWith(FlightAnalysis.JOB_PREFIX))
                    .skip(MAX_JOBS)
                    .forEach(job -> {
                        recorders(job).forEach(file -> file.toFile().delete());
                        var _ = job.toFile().delete();
                    });
        } catch (IllegalArgumentException absentOrAnothers) {
            // There is nothing that this process could remove.
        }
    }

    /** Of a rank's two files, the mapped one may be newer, but only the dump has call stacks. */
    static NavigableMap<Integer, Flight> read(Path job) {
        NavigableMap<Integer, Flight> flights = new TreeMap<>();
        for (Path file : recorders(job)) {
            Flight flight = readFile(file);
            flights.merge(
                    flight.rank(), flight, (mapped, dumped) -> progress(mapped) > progress(dumped) ? mapped : dumped);
        }
        return flights;
    }

    private static long progress(Flight flight) {
        return flight.calls().stream()
                .mapToLong(call -> call.id() + 1 + call.state().ordinal())
                .sum();
    }

    private static Flight readFile(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            Flight flight = name(file).endsWith(".json")
                    ? FlightJson.read(in)
                    : FlightFile.read(MemorySegment.ofArray(in.readAllBytes()));
            return flight.checked();
        } catch (IOException | IllegalArgumentException e) {
            throw new IllegalArgumentException("Cannot read " + file + ". " + e.getMessage(), e);
        }
    }

    private static List<Path> recorders(Path folder) {
        return list(folder).stream()
                .filter(file -> RECORDER.matcher(name(file)).matches())
                .toList();
    }

    private static List<Path> list(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw new IllegalArgumentException(folder + " is not a folder that can be read.", e);
        }
    }

    private static String name(Path file) {
        return String.valueOf(file.getFileName());
    }
}
