package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.ByteEdits;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.graph.parallel.CpSplitCreator;
import dev.lungo.graph.plugin.Dim;
import dev.lungo.graph.plugin.Extent;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.InputProfile;
import dev.lungo.graph.plugin.PluginBuilder;
import dev.lungo.graph.plugin.PluginCreator;
import dev.lungo.graph.plugin.PluginException;
import dev.lungo.graph.plugin.PluginOp;
import dev.lungo.graph.plugin.PluginRegistry;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.Plans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A serialised plugin, loaded and asked for its shapes. It is not run. */
public final class PluginTarget implements Target {
    private static final Oracle ORACLE = new Oracle(PluginException.class);

    private final PluginRegistry registry = new PluginRegistry();
    private final ByteEdits edits = new ByteEdits(Dictionary.ofClasses(Dim.class, "{Dim,Field,Format}*"));
    private final byte[] seed;

    public PluginTarget() {
        registry.register(new CpSplitCreator());
        FieldValues fields = FieldValues.none().withInts("cp_size", 2).withInts("cp_rank", 1);
        try (Plans plans = Plans.inMemory(PlanOptions.defaults())) {
            seed = new PluginBuilder(plans)
                    .build(
                            registry.create(CpSplitCreator.ID, fields, PluginCreator.Phase.BUILD),
                            Stream.of(Extent.of(8), Extent.of(2), Extent.of(2))
                                    .map(extent -> InputProfile.of(DataType.INT32, extent, extent, extent))
                                    .toList())
                    .serialise();
        }
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        byte[] bytes = seed;
        while (choices.remain()) {
            bytes = edits.apply(bytes, choices);
        }
        Path file = Files.write(folder.resolve("plugin.bin"), bytes);
        return ORACLE.accepts(() -> {
            PluginOp op = registry.load(Files.readAllBytes(file));
            var _ = List.of(op.largestInputs(), op.largestOutputs(), op.serialise());
        });
    }
}
