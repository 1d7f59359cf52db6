package dev.lungo.fuzz.parsers;

import dev.lungo.LungoException;
import dev.lungo.app.trace.Analysis;
import dev.lungo.app.trace.DeviceLimits;
import dev.lungo.app.trace.Difference;
import dev.lungo.app.trace.Merge;
import dev.lungo.app.trace.Report;
import dev.lungo.app.trace.Table;
import dev.lungo.app.trace.Tables;
import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.fuzz.input.TreeEdits;
import dev.lungo.fuzz.input.Trees;
import dev.lungo.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A trace, plain or compressed: its summary, and then its report, its difference from another or their merger. */
public final class TraceTarget implements Target {
    private static final Oracle ORACLE = new Oracle(LungoException.class);

    private final List<Object> seeds = new ArrayList<>(Seeds.ownList("traces.json"));
    private final TreeEdits edits;

    public TraceTarget() throws IOException {
        try (InputStream in =
                new GZIPInputStream(Files.newInputStream(Seeds.fixture("fixtures/traces/lungo-1.json.gz")))) {
            seeds.add(shrunk(Json.parse(in.readAllBytes(), "Lungo's trace")));
        }
        seeds.add(shrunk(Json.read(Seeds.fixture("fixtures/traces/pytorch.json"))));
        edits = new TreeEdits(seeds, Dictionary.ofPackages(Analysis.class));
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        int action = choices.below(5);
        Object seed = choices.among(seeds);
        Path trace = Files.write(
                folder.resolve("trace.json"),
                choices.oneIn(12) ? compressed(seed, choices) : edits.editedJson(seed, choices));
        Path sound = Files.write(folder.resolve("sound.json"), Trees.json(seed));
        return ORACLE.accepts(() -> {
            print(Analysis.of(trace).tables(limits()));
            switch (action) {
                case 0 ->
                    Report.of(trace, limits(), 0, Double.POSITIVE_INFINITY).write(OutputStream.nullOutputStream());
                case 1 -> Report.of(trace, limits(), 0.01, 5).write(OutputStream.nullOutputStream());
                case 2 -> print(Difference.of(sound, trace));
                default -> merge(List.of(trace, sound), action == 4, folder.resolve("merged.json"));
            }
        });
    }

    private static void merge(List<Path> traces, boolean bySteps, Path merged) throws IOException {
        try (OutputStream out = Files.newOutputStream(merged)) {
            Merge.of(traces, bySteps, _ -> {}).write(out);
        }
        try {
            print(Analysis.of(merged).tables(limits()));
        } catch (LungoException e) {
            // Each head moves two levels down, which can take one that was at the limit past it.
            if (e.getMessage().contains("nested over")) {
                throw e;
            }
            throw new AssertionError("A merged trace cannot be read.", e);
        }
    }

    private static void print(List<Table> tables) {
        var _ = Tables.text(tables, 15, line -> line);
        Walk.requireJson(Tables.json(tables));
    }

    /** Given, since measuring them takes seconds. */
    private static DeviceLimits limits() {
        return new DeviceLimits(20.0, null, _ -> Optional.empty());
    }

    private byte[] compressed(Object seed, Choices choices) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(Trees.json(seed));
        }
        return edits.byteEdits().apply(bytes.toByteArray(), choices);
    }

    /** The first event of each sort is enough. */
    private static Object shrunk(Object trace) {
        Map<Object, Object> members = new LinkedHashMap<>(Trees.members(trace));
        Set<String> sorts = new HashSet<>();
        members.put(
                "traceEvents",
                ((List<?>) members.get("traceEvents"))
                        .stream()
                                .map(Trees::members)
                                .filter(event -> sorts.add(event.get("ph") + " " + event.get("cat")
                                        + Trees.members(event.get("args")).keySet()))
                                .toList());
        return members;
    }
}
