package dev.lungo.graph.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Format 1's sample uses every kind of dimension, type of field, type of element and layout that it had. */
class StoredPluginsTest {
    private static final Path SAMPLES = Path.of("../fixtures/plugins");

    /** Only keeps its fields. */
    private record Sample(FieldValues fieldsToSerialise) implements PluginCreator, Plugin, PluginRuntime {
        @Override
        public PluginId id() {
            return new PluginId("Sample", "3", "test");
        }

        @Override
        public List<Field> fields() {
            return List.of(
                    new Field("axes", Field.Type.INT32, 2, true),
                    new Field("seed", Field.Type.INT64, 1, true),
                    new Field("scales", Field.Type.FLOAT32, 2, true),
                    new Field("mode", Field.Type.TEXT, 1, true));
        }

        @Override
        public Plugin create(FieldValues values, Phase phase) {
            return new Sample(values);
        }

        @Override
        public Plugin copy() {
            return this;
        }

        @Override
        public PluginRuntime attach() {
            return this;
        }

        @Override
        public void enqueue(Invocation call) {}
    }

    @Test
    void aPluginOfFormatOneOpensWhole() throws IOException {
        PluginRegistry registry = new PluginRegistry();
        registry.register(new Sample(FieldValues.none()));
        PluginOp op = registry.load(Files.readAllBytes(SAMPLES.resolve("lungo-1.plugin")));

        assertThat(op.id()).hasToString("test::Sample 3");
        assertThat(op.workspaceBytes()).isEqualTo(4096);
        assertThat(op.tactic()).isEqualTo(7);

        FieldValues fields = Hooks.runtime(op.plugin).fieldsToSerialise();
        assertThat(fields.ints("axes")).containsExactly(-1, 2);
        assertThat(fields.longs("seed")).containsExactly(5_000_000_000L);
        assertThat(fields.floats("scales")).containsExactly(0.5f, -3f);
        assertThat(fields.text("mode")).isEqualTo("café");

        assertThat(op.wiring.least()).containsExactly(Extent.of(1, 2), Extent.ofValues(3));
        assertThat(op.wiring.most()).containsExactly(Extent.of(8, 10), Extent.ofValues(6));
        assertThat(op.wiring.formats())
                .map(Format::toString)
                .containsExactly(
                        "FLOAT32 ALIGNED_ROWS",
                        "INT32 LINEAR",
                        "FLOAT64 LINEAR",
                        "FLOAT16 LINEAR",
                        "BFLOAT16 ALIGNED_ROWS",
                        "INT8 LINEAR",
                        "INT64 LINEAR");
        assertThat(op.wiring.outputShapes().stream().flatMap(List::stream).map(StoredPluginsTest::text))
                .containsExactly(
                        "CONSTANT 4 0",
                        "INPUT 0 1",
                        "VALUE 1 0",
                        "SUM 0 0 [INPUT 0 1, CONSTANT 4 0]",
                        "DIFFERENCE 0 0 [INPUT 0 1, CONSTANT 4 0]",
                        "PRODUCT 0 0 [INPUT 0 1, VALUE 1 0]",
                        "MIN 0 0 [INPUT 0 1, CONSTANT 4 0]",
                        "MAX 0 0 [INPUT 0 1, CONSTANT 4 0]",
                        "EQUAL 0 0 [INPUT 0 1, VALUE 1 0]",
                        "LESS 0 0 [CONSTANT 4 0, INPUT 0 1]",
                        "FLOOR_DIVISION 0 0 [INPUT 0 1, CONSTANT 4 0]",
                        "CEILING_DIVISION 0 0 [INPUT 0 1, CONSTANT 4 0]",
                        "HELD 4 0 [VALUE 1 0, PRODUCT 0 0 [INPUT 0 1, CONSTANT 4 0]]");
        assertThat(op.largestOutputs())
                .map(output -> output.shape().toString())
                .containsExactly("[4, 10, 6]", "[14, 6, 60]", "[4, 10, 1, 1]", "[2, 3, 40]", "[]");
    }

    private static String text(Dim dim) {
        List<String> operands =
                dim.operands.stream().map(StoredPluginsTest::text).toList();
        return dim.kind + " " + dim.first + " " + dim.second + (operands.isEmpty() ? "" : " " + operands);
    }
}
