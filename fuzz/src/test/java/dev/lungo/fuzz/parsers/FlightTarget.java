package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Extremes;
import dev.lungo.fuzz.input.FolderEdits;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.fuzz.input.Trees;
import dev.lungo.runtime.collectives.FlightAnalysis;
import dev.lungo.runtime.collectives.FlightSeeds;
import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The flight recorders of two ranks, as dumps or as mapped files, as far as their report. */
public final class FlightTarget implements Target {
    private static final Oracle ORACLE = new Oracle(IllegalArgumentException.class);

    /** The header, the first group and the entries lie within this many bytes of the ends. The rest is empty. */
    private static final int USED_BYTES = 1200;

    private final byte[] mapped = FlightSeeds.mapped();
    private final FolderEdits dumpEdits;

    public FlightTarget() throws IOException {
        List<Map<String, Object>> seeds = new ArrayList<>();
        for (Object calls : Seeds.ownList("flight-calls.json")) {
            Map<String, Object> dumps = new LinkedHashMap<>();
            dumps.put("rank0.json", dump(0, ((List<?>) calls).getFirst()));
            dumps.put("rank1.json", dump(1, ((List<?>) calls).getLast()));
            seeds.add(dumps);
        }
        List<String> words =
                Dictionary.ofClasses(FlightAnalysis.class, "{FlightJson,Operation,DataType,ReduceOp,RecordedCall*}");
        dumpEdits = new FolderEdits(seeds, Map.of("reduce_op", "sum"), words);
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        if (choices.oneIn(4)) {
            Files.write(folder.resolve("rank0.flight"), editedInPlace(choices));
        } else {
            var _ = dumpEdits.write(choices, folder);
        }
        return ORACLE.accepts(() -> {
            FlightAnalysis analysis = FlightAnalysis.of(folder);
            var _ = List.of(analysis.report(), analysis.table(Set.of(), Set.of()));
        });
    }

    private byte[] editedInPlace(Choices choices) {
        ByteBuffer file = ByteBuffer.wrap(mapped.clone()).order(ByteOrder.LITTLE_ENDIAN);
        while (choices.remain()) {
            int at = Long.BYTES * choices.below(USED_BYTES / Long.BYTES);
            file.putLong(
                    choices.oneIn(2) ? at : mapped.length - USED_BYTES + at,
                    choices.oneIn(2) ? choices.below(20) : choices.among(Extremes.INTEGERS));
        }
        return file.array();
    }

    private static Object dump(long rank, Object call) throws IOException {
        Map<Object, Object> dump = new LinkedHashMap<>(Trees.members(Json.read(Seeds.own("flight.json"))));
        Map<Object, Object> entry = new LinkedHashMap<>(Trees.members(((List<?>) dump.get("entries")).getFirst()));
        entry.putAll(Trees.members(call));
        dump.put("rank", rank);
        dump.put("entries", List.of(entry));
        return dump;
    }
}
