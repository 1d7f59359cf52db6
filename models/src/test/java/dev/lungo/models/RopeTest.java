package dev.lungo.models;

import static dev.lungo.models.Fixtures.model;
import static dev.lungo.models.Fixtures.rope;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.graph.ir.Rope;
import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RopeTest {
    /** PyTorch's power function may be one unit in the last place off, which a reciprocal can double. */
    private static final int ULPS = 2;

    @TempDir
    Path folder;

    static List<String> references() throws IOException {
        return Files.readAllLines(Fixtures.loading("rope.jsonl"));
    }

    @ParameterizedTest(name = "case {index}")
    @MethodSource("references")
    void frequenciesAreThoseOfTransformers(String line) {
        Settings reference = new Settings(folder, "", (Map<?, ?>) Json.parse(line.getBytes(UTF_8), "case"));
        List<?> frequencies = (List<?>) reference.get("frequencies");
        float[] expected = new float[frequencies.size()];
        for (int i = 0; i < expected.length; i++) {
            expected[i] = ((Double) frequencies.get(i)).floatValue();
        }

        Rope rope = TransformersRope.read(reference.object("config"), "llama", 96, 131_072, false)
                .rope();

        assertClose(rope.frequencies(), expected);
        assertThat(rope.magnitude()).isEqualTo((float) reference.positive("magnitude"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"linear", "dynamic", "llama3", "yarn", "yarn-options"})
    void aGgufFileRotatesNeighboursAtTheSameFrequencies(String scaling) {
        Rope folderRope = rope(model("llama-rope-" + scaling));
        Rope ggufRope = rope(model("llama-rope-" + scaling + "/model.gguf"));

        assertClose(ggufRope.frequencies(), folderRope.frequencies());
        assertThat(ggufRope.magnitude()).isEqualTo(folderRope.magnitude());
        assertThat(ggufRope.pairing()).isEqualTo(Rope.Pairing.NEIGHBOURS);
        assertThat(folderRope.pairing()).isEqualTo(Rope.Pairing.HALVES);
    }

    @Test
    void aGgufFactorIsLinearUnlessScalingIsOff() throws IOException {
        SparseLlama llama = new SparseLlama().set("llama.rope.scale_linear", 4f);
        assertThat(rope(llama.gguf(folder)).frequencies()[0]).isEqualTo(0.25f);

        llama.set("llama.rope.scaling.type", "none").set("llama.rope.scaling.attn_factor", 1.5f);
        assertThat(rope(llama.gguf(folder)).frequencies()[0]).isEqualTo(1f);
        assertThat(rope(llama.gguf(folder)).magnitude()).isEqualTo(1.5f);
    }

    @ParameterizedTest
    @CsvSource({"dynamic, 512", "linear, 512", "yarn, 2048"})
    void onlyYarnLengthensTheDeclaredContext(String type, int context) throws IOException {
        Fixtures.copy(model("llama-tied"), folder);
        Fixtures.configure(folder, "'rope_scaling': {'type': '" + type + "', 'factor': 4}");

        try (Checkpoint checkpoint = Checkpoint.open(folder)) {
            assertThat(checkpoint.contextLength()).isEqualTo(context);
        }
    }

    private static void assertClose(float[] actual, float[] expected) {
        assertThat(actual).hasSameSizeAs(expected);
        for (int i = 0; i < expected.length; i++) {
            assertThat(actual[i]).as("pair %d", i).isCloseTo(expected[i], within(ULPS * Math.ulp(expected[i])));
        }
    }
}
