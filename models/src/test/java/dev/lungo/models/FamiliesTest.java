package dev.lungo.models;

import static dev.lungo.models.Fixtures.contents;
import static dev.lungo.models.Fixtures.model;
import static dev.lungo.models.Fixtures.weight;
import static dev.lungo.models.Fixtures.windows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the families build. Their logits are compared where there is a back end to run them, in the engine. */
class FamiliesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"gpt2", "qwen2", "qwen3"})
    void bothFormatsGiveTheSameNodesAndWeights(String name) {
        assertThat(contents(model(name))).isEqualTo(contents(model(name + "/model.gguf")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"llama", "llama-biases", "mistral"})
    void llamasFormatsDifferOnlyInTheOrderOfQueryAndKeyRows(String name) {
        List<String> gguf = contents(model(name + "/model.gguf"));

        assertThat(contents(model(name)))
                .filteredOn(line -> !gguf.contains(line))
                .hasSize(4)
                .allMatch(line -> line.contains("attn_q") || line.contains("attn_k"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/model.gguf"})
    void windowsCoverTheLayersThatAskForThem(String file) {
        assertThat(windows(model("mistral" + file))).containsExactly(13, 13);
        assertThat(windows(model("qwen2-window" + file))).containsExactly(0, 9);
        assertThat(windows(model("qwen2" + file))).containsExactly(0, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            mistral      | 'sliding_window': null                                        | 0 | 0
            qwen2-window | 'layer_types': null                                           | 0 | 9
            qwen2-window | 'layer_types': null, 'max_window_layers': 0                   | 9 | 9
            qwen2-window | 'layer_types': null, 'use_sliding_window': false              | 0 | 0
            qwen2-window | 'layer_types': ['sliding_attention', 'full_attention']        | 9 | 0
            """)
    void windowOptionsMeanWhatTheyDoInTransformers(String name, String members, int first, int second)
            throws IOException {
        Fixtures.configure(Fixtures.copy(model(name), folder), members);

        assertThat(windows(folder)).containsExactly(first, second);
    }

    @Test
    void anyRowsOfATransposedWeightCanBeRead() {
        try (Checkpoint transposed = Checkpoint.open(model("gpt2"));
                Checkpoint plain = Checkpoint.open(model("gpt2/model.gguf"))) {
            Weight keys = weight(transposed.network(null), "blk.1.attn_k");
            float[] rows = new float[19 * 32];

            keys.release(0, keys.rows());
            keys.read(7, 19, MemorySegment.ofArray(rows));

            float[] all = BlockDecoder.decode(weight(plain.network(null), "blk.1.attn_k"));
            assertThat(rows).isEqualTo(Arrays.copyOfRange(all, 7 * 32, 26 * 32));
        }
    }

    @Test
    void halvesAreTransposedToo() {
        MemorySegment stored = MemorySegment.ofArray(new short[] {1, 2, 3, 4, 5, 6});
        short[] rows = new short[4];

        new TransposedWeight(new MappedWeight("w", ElementType.F16, 2, 3, stored))
                .read(1, 2, MemorySegment.ofArray(rows));

        assertThat(rows).containsExactly(2, 5, 3, 6);
    }

    @Test
    void eachTensorKeepsItsOwnType() {
        try (Checkpoint checkpoint = Checkpoint.open(model("mixed-types/model.gguf"))) {
            assertThat(checkpoint.network(null).weights().stream().map(Weight::type))
                    .containsAll(EnumSet.range(ElementType.F32, ElementType.Q6_K));
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "F32") // It would not fit the room of an F16 tensor.
    void aMatrixOfAnyTypeLoadsWithTheSizeThatGgufGivesIt(ElementType type) throws IOException {
        SparseLlama llama = new SparseLlama(40, 256);
        llama.tensors.get("token_embd.weight").ggufType = GgmlType.valueOf(type.name()).id;

        try (Checkpoint checkpoint = Checkpoint.open(llama.gguf(folder))) {
            assertThat(checkpoint.network(null).weights())
                    .filteredOn(weight -> weight.rows() == 40)
                    .singleElement()
                    .returns(type, Weight::type)
                    .returns(checkpoint.tensors().getFirst().bytes(), Weight::bytes);
        }
    }

    @Test
    void quantisingSparesVectorsAndPositionsAndKeepsTheHeadTied() {
        try (Checkpoint checkpoint = Checkpoint.open(model("gpt2"))) {
            Network network = checkpoint.network(ElementType.Q4_0);

            assertThat(network.weights())
                    .allSatisfy(weight -> assertThat(weight.type())
                            .isEqualTo(
                                    weight.rows() == 1 || weight.name().contains("wpe")
                                            ? ElementType.F32
                                            : ElementType.Q4_0));
            assertThat(weight(network, "output")).isSameAs(weight(network, "token_embd"));
        }
    }

    @Test
    void quantisingSparesRowsThatAreNotWholeBlocks() throws IOException {
        try (Checkpoint checkpoint = Checkpoint.open(new SparseLlama(40, 48).gguf(folder))) {
            assertThat(checkpoint.network(ElementType.Q8_0).weights()).allMatch(w -> w.type() == ElementType.F16);
        }
    }

    @Test
    void aQuantisedFileIsNotQuantisedAgain() {
        try (Checkpoint checkpoint = Checkpoint.open(model("mixed-types/model.gguf"))) {
            assertThatThrownBy(() -> checkpoint.network(ElementType.Q8_0))
                    .isInstanceOf(ModelFileException.class)
                    .hasMessageContainingAll("quantised already", "Q5_K");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"llama", "llama/model.gguf"})
    void theTokenizerLoadsBesideAnEmbeddingWithMoreRows(String name) {
        try (Checkpoint checkpoint = Checkpoint.open(model(name))) {
            var tokenizer = CompletableFuture.supplyAsync(checkpoint::tokenizer);

            assertThat(checkpoint.network(null).vocabulary()).isEqualTo(320);
            assertThat(tokenizer.join().size()).isBetween(300, 320);
        }
    }

    @Test
    void aWeightOfAClosedCheckpointThrowsAndClosingAgainIsHarmless() {
        Checkpoint checkpoint = Checkpoint.open(model("llama"));
        Weight head = weight(checkpoint.network(null), "output");

        checkpoint.close();
        checkpoint.close();

        assertThatIllegalStateException().isThrownBy(() -> BlockDecoder.decode(head));
    }
}
