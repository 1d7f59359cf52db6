package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.tooling.Inspection;
import dev.lungo.tooling.Workbench;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Show a model's architecture, tensors and memory need.",
        abbreviateSynopsis = true,
        sortOptions = false)
final class InspectCommand implements Subcommand {
    @Parameters(paramLabel = "MODEL", description = MODEL_HELP)
    String modelName = "";

    @Option(names = "--graph", order = 1, description = "Load the model and print its thunk graph instead.")
    boolean graph;

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public void run(Console console) {
        LoadOptions options = load.options(console);
        if (graph) {
            try (Workbench model = Workbench.load(modelName, options)) {
                console.note(model.toString());
                console.println(model.thunkGraph().stripTrailing());
            }
            return;
        }
        Inspection inspection = Inspection.of(modelName, options);
        console.printTable(summary(inspection, options));
        console.println("");
        printTensors(inspection.tensors(), console);
    }

    private static Map<String, String> summary(Inspection inspection, LoadOptions options) {
        Map<String, String> rows = new LinkedHashMap<>();
        rows.put("format", inspection.format());
        rows.put("architecture", inspection.architecture());
        rows.putAll(inspection.settings());
        long storedBytes =
                inspection.tensors().stream().mapToLong(Inspection.Entry::bytes).sum();
        rows.put("tensors", inspection.tensors().size() + ", " + Figures.size(storedBytes) + " on disk");
        Inspection.Memory memory = inspection.memory();
        if (memory == null) {
            rows.put("cannot run", String.valueOf(inspection.problem()));
            return rows;
        }
        long cacheBytes = memory.cacheBytesPerToken() * memory.context();
        rows.put("weights in memory", Figures.size(memory.weightBytes()));
        rows.put(
                "KV cache",
                Figures.format(
                        "%s a token as %s, %s for %,d tokens",
                        Figures.size(memory.cacheBytesPerToken()),
                        options.kvType(),
                        Figures.size(cacheBytes),
                        memory.context()));
        if (memory.bytesPerSequence() > 0) {
            rows.put("windows and recurrences", Figures.size(memory.bytesPerSequence()) + " a sequence");
        }
        rows.put(
                "memory need",
                Figures.size(memory.weightBytes() + cacheBytes + memory.bytesPerSequence())
                        + " with that context full, plus the JVM and buffers");
        return rows;
    }

    private static void printTensors(List<Inspection.Entry> tensors, Console console) {
        Map<String, String> rows = new LinkedHashMap<>();
        for (Inspection.Entry tensor : tensors) {
            rows.put(
                    tensor.name(),
                    Figures.format(
                            "%-7s %-16s %10s",
                            tensor.type(), Arrays.toString(tensor.shape()), Figures.size(tensor.bytes())));
        }
        console.printTable(rows);
    }
}
