package dev.lungo.models;

import static dev.lungo.models.Fixtures.assertRefused;
import static dev.lungo.models.Fixtures.contents;
import static dev.lungo.models.Fixtures.loading;
import static dev.lungo.models.Fixtures.model;
import static dev.lungo.models.Fixtures.weight;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.BlockDecoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which one model can be stored. */
class LoadingTest {
    private static final byte[] HALF_ONE = {0, 0x3c};

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"", "/model.gguf"})
    void aTiedHeadIsTheEmbeddingWhetherOrNotTheFileRepeatsIt(String file) {
        assertThat(isTied(model("llama-tied" + file))).isTrue();
        assertThat(isTied(loading("duplicate-head" + file))).isTrue();
        assertThat(isTied(model("llama" + file))).isFalse();
        assertThat(contents(loading("duplicate-head" + file))).isEqualTo(contents(model("llama-tied" + file)));
    }

    @Test
    void anUntiedModelWithoutAHeadIsRefusedByTheTensorsName() {
        assertRefused(loading("untied-without-head"), "no tensor lm_head.weight");
    }

    @Test
    void aHeadThatDiffersInItsLastElementIsNotTied() throws IOException {
        SparseLlama llama = new SparseLlama(300_000, 32);
        llama.add("output.weight", "lm_head.weight", 300_000, 32).end = HALF_ONE;

        assertThat(isTied(llama.gguf(folder))).isFalse();
        assertThat(isTied(llama.safetensors(folder))).isFalse();
    }

    @Test
    void aTiedTableMayBeStoredAsTheHeadAlone() throws IOException {
        SparseLlama llama = new SparseLlama();
        llama.tensors.get("token_embd.weight").transformersName = "lm_head.weight";

        assertThat(isTied(llama.safetensors(folder))).isTrue();
    }

    @Test
    void aBodyWithoutItsPrefixAndWithSavedBuffersLoads() throws IOException {
        SparseLlama llama = new SparseLlama();
        List<String> expected = contents(llama.safetensors(folder));
        llama.tensors.values().forEach(entry -> entry.transformersName = entry.transformersName.replace("model.", ""));
        llama.add("buffer", "layers.0.self_attn.rotary_emb.inv_freq", 8);

        assertThat(contents(llama.safetensors(folder))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void anyPartOfASplitModelOpensTheWhole(int part) {
        assertThat(contents(loading("split/model-0000" + part + "-of-00003.gguf")))
                .isEqualTo(contents(model("llama-tied/model.gguf")));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aMissingPartIsNamed(int part) throws IOException {
        String missing = "model-0000" + part + "-of-00003.gguf";
        Files.delete(Fixtures.copy(loading("split"), folder).resolve(missing));

        assertRefused(folder.resolve("model-00002-of-00003.gguf"), missing + " is missing");
    }

    @Test
    void aRenamedPartIsRefused() throws IOException {
        Fixtures.copy(loading("split"), folder);
        Path first = folder.resolve("model-00001-of-00003.gguf");
        Path second = folder.resolve("model-00002-of-00003.gguf");
        Files.delete(second);
        Files.copy(folder.resolve("model-00003-of-00003.gguf"), second);

        assertRefused(first, second.toString(), "part 3 of 3");
        assertRefused(Files.copy(first, folder.resolve("model.gguf")), "must end in -00001-of-00003.gguf");
    }

    @Test
    void shardsLoadThroughLinksAsInTheHubsCache() throws IOException {
        Path blobs = Fixtures.copy(loading("sharded"), Files.createDirectory(folder.resolve("blobs")));
        Path snapshot = Files.createDirectory(folder.resolve("snapshot"));
        try (Stream<Path> files = Files.list(blobs)) {
            for (Path file : files.toList()) {
                Files.createSymbolicLink(snapshot.resolve(file.getFileName()), snapshot.relativize(file));
            }
        }
        assertThat(contents(snapshot)).isEqualTo(contents(model("llama-tied")));

        Files.delete(blobs.resolve("model-00002-of-00003.safetensors"));
        assertRefused(snapshot, "model-00002-of-00003.safetensors is missing");
    }

    @Test
    void anIndexCannotNameAFileOutsideItsFolder() throws IOException {
        Path inner = Fixtures.copy(loading("sharded"), Files.createDirectory(folder.resolve("inner")));
        Path outside = Files.copy(model("llama-tied/model.safetensors"), folder.resolve("outside"));

        for (String name : List.of("../outside", "x/../../outside", outside.toString(), "a\\u0000b")) {
            Fixtures.json(inner.resolve("model.safetensors.index.json"), "{'weight_map': {'a': '" + name + "'}}");
            assertRefused(inner, "inside the model's folder");
        }
    }

    @Test
    void versionTwoOtherAlignmentsAndEveryKindOfValueAreRead() throws IOException {
        SparseLlama llama = new SparseLlama()
                .set("general.alignment", 4096)
                .set("general.nested", List.of(List.of("a", "b"), List.of(1.5)))
                .set("tokenizer.chat_template", "é".repeat(70_000))
                .set("llama.block_count", (byte) 1)
                .set("llama.context_length", (short) 300)
                .set("llama.feed_forward_length", 32L)
                .set("general.sampling.top_k", (byte) -1)
                .set("general.sampling.temp", 0.25);
        llama.version = 2;
        llama.tensors.get("output_norm.weight").end = HALF_ONE;

        try (Checkpoint checkpoint = Checkpoint.open(llama.gguf(folder))) {
            assertThat(BlockDecoder.decode(weight(checkpoint.network(null), "output_norm")))
                    .endsWith(0, 1);
            assertThat(checkpoint.contextLength()).isEqualTo(300);
            assertThat(checkpoint.chatTemplate()).isEqualTo("é".repeat(70_000));
            assertThat(checkpoint.samplingDefaults())
                    .isEqualTo(new SamplingDefaults(null, 0.25f, -1, null, null, null));
        }
    }

    @Test
    void anUnsupportedModelCanStillBeInspected() throws IOException {
        SparseLlama llama =
                new SparseLlama(40, 32).set("general.architecture", "novel").set("novel.block_count", 7);
        llama.tensors.get("token_embd.weight").ggufType = 20;
        llama.tensors.get("output_norm.weight").ggufType = 200;

        try (Checkpoint checkpoint = Checkpoint.open(llama.gguf(folder))) {
            assertThat(checkpoint.architecture()).isEqualTo("novel");
            assertThat(checkpoint.settings()).containsEntry("layers", "7");
            assertThat(checkpoint.tensors().subList(0, 2))
                    .usingRecursiveFieldByFieldElementComparator()
                    .containsExactly(
                            new TensorInfo("token_embd.weight", "IQ4_NL", new long[] {40, 32}, 40 * 18),
                            new TensorInfo("output_norm.weight", "#200", new long[] {32}, 64));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"qwen3", "qwen3/model.gguf"})
    void settingsReadTheSameInBothFormats(String name) {
        try (Checkpoint checkpoint = Checkpoint.open(model(name))) {
            assertThat(checkpoint.settings().toString())
                    .startsWith("{layers=2, width=64, feed-forward width=64, heads=4, KV heads=2, head size=32, "
                            + "vocabulary=300, context=512, RoPE base=500");
        }
    }

    private static boolean isTied(Path model) {
        try (Checkpoint checkpoint = Checkpoint.open(model)) {
            Network network = checkpoint.network(null);
            return network.weights().stream()
                            .filter(w -> w.rows() == network.vocabulary())
                            .count()
                    == 1;
        }
    }
}
