package dev.lungo.examples.plugin;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.graph.plugin.Extent;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.InputProfile;
import dev.lungo.graph.plugin.Plugin;
import dev.lungo.graph.plugin.PluginBuilder;
import dev.lungo.graph.plugin.PluginContext;
import dev.lungo.graph.plugin.PluginCreator;
import dev.lungo.graph.plugin.PluginId;
import dev.lungo.graph.plugin.PluginOp;
import dev.lungo.graph.plugin.PluginRegistry;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.plans.Machine;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.Plans;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The plugin as its user meets it: found, tuned, stored, loaded and run by the executor. */
class NonZeroTest {
    private static final PluginId ID = new PluginId("NonZero", "1", "example");

    @Test
    void itIsFoundTunedStoredAndRun(@TempDir Path folder) throws IOException {
        PluginRegistry registry = PluginRegistry.discover(getClass().getClassLoader());
        Plugin plugin =
                registry.create(ID, FieldValues.none().withFloats("threshold", 0.5f), PluginCreator.Phase.BUILD);
        InputProfile values = InputProfile.of(DataType.FLOAT32, Extent.of(0), Extent.of(4096), Extent.of(65_536))
                .withSample((tensor, memory) -> {
                    Random random = new Random(0);
                    LongStream.range(0, tensor.length(0))
                            .forEach(i -> memory.setAtIndex(JAVA_FLOAT, i, random.nextFloat()));
                });
        byte[] stored;
        Path store = folder.resolve("plans.txt");
        try (Plans plans =
                Plans.open(PlanStore.at(store), Machine.cpu("any", 256, 1, "1", "1"), PlanOptions.defaults())) {
            PluginOp op = new PluginBuilder(plans).build(plugin, List.of(values));
            plans.save();
            assertThat(op.tactic()).isIn(1, 2);
            assertThat(Files.readString(store)).contains("tactic" + op.tactic());
            stored = op.serialise();
        }

        try (PluginContext context = registry.load(stored).newContext();
                Arena arena = Arena.ofShared()) {
            List<MemorySegment> memory = List.of(
                    arena.allocateFrom(JAVA_FLOAT, 0, -2, 0.5f, 7, 0.25f, 1),
                    arena.allocate(JAVA_INT, 6),
                    arena.allocate(JAVA_INT));
            context.setInputs(List.of(Extent.of(6)));
            Thunk thunk = context.thunk(
                    "find",
                    List.of(BufferUse.read(0, 0, 24)),
                    List.of(BufferUse.write(1, 0, 24), BufferUse.write(2, 0, 4)),
                    BufferUse.write(2, 0, 0));
            ThunkExecutor.of(List.of(thunk))
                    .run(Buffers.of(memory), RunOptions.builder().build());
            assertThat(context.outputShape(0, memory.subList(1, 3))).containsExactly(3L);
            assertThat(memory.get(1).toArray(JAVA_INT)).startsWith(1, 3, 5);
        }
    }
}
