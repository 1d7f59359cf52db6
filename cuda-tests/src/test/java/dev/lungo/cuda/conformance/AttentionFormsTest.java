package dev.lungo.cuda.conformance;

import static dev.lungo.cuda.conformance.AttentionCase.checkEveryPlan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cuda.conformance.AttentionCase.Chunk;
import dev.lungo.cuda.conformance.Layer.Norm;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttentionFormsTest {
    private static final Chunk[] MIXED = {new Chunk(40, 19), new Chunk(0, 3), new Chunk(97, 1)};

    @ParameterizedTest
    @CsvSource({
        "F16, 64, NONE, HALVES, 64",
        "F16, 64, RMS, NEIGHBOURS, 64",
        "F16, 64, RMS, HALVES, 0",
        "F16, 64, RMS_APART, HALVES, 24",
        "F16, 64, RMS_AFTER_ROTATION, NEIGHBOURS, 24",
        "Q8_0, 80, RMS, HALVES, 40",
        "Q8_0, 80, NONE, NEIGHBOURS, 20",
        "Q8_0, 80, RMS_AFTER_ROTATION, HALVES, 80",
        "F32, 24, RMS, HALVES, 24",
        "F32, 24, RMS_APART, NEIGHBOURS, 10",
        "F32, 24, RMS_AFTER_ROTATION, HALVES, 10"
    })
    void headsAreNormalisedAndRotatedOnTheirWay(
            KvType cache, int headSize, Norm norm, Rope.Pairing pairing, int rotated) {
        Rope rope = rotated == 0 ? null : Numbers.rope(rotated, pairing);
        checkEveryPlan(Layer.of(cache, headSize, 2, 3).with(norm, rope), MIXED);
    }

    @ParameterizedTest
    @CsvSource({"F16, 64, 2, 3", "F16, 128, 1, 4", "Q8_0, 64, 2, 1", "F32, 64, 1, 4"})
    void everyPlanWritesBfloatsForTheNextProduct(KvType cache, int headSize, int kvHeads, int group) {
        checkEveryPlan(Layer.of(cache, headSize, kvHeads, group).withOutput(RowFormat.BF16), MIXED);
    }

    @ParameterizedTest
    @CsvSource({"F16, 128, F32, 70", "F16, 16, BF16, 1000", "Q8_0, 64, F32, 40"})
    void everyPlanForALongPromptAttends(KvType cache, int headSize, RowFormat output, int window) {
        // Steps of 257 to 512 tokens in groups of four then have enough blocks to fill the GPU twice.
        int kvHeads =
                2 * Math.ceilDiv(Gpu.of(new Driver(TestGpu.libraries()), 0).processors(), 16);
        Layer layer = Layer.of(cache, headSize, kvHeads, 4).withOutput(output).withWindow(window);
        assertThat(checkEveryPlan(layer, new Chunk(21, 235), new Chunk(0, 23)))
                .contains("tiles-w4-r32-k64-s1", "tiles-w8-r16-k64-s1");
    }
}
