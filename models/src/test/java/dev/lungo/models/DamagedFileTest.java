package dev.lungo.models;

import static dev.lungo.models.Fixtures.assertRefused;
import static dev.lungo.models.Fixtures.model;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.graph.weights.BlockDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedFileTest {
    private static final String PAGE = "\uFEFF\n<!DOCTYPE html>\n<html><body>Sign in</body></html>";
    private static final String POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"model.gguf", "model.safetensors"})
    void aDownloadCutOffAnywhereIsCalledSo(String name) throws IOException {
        Path file = Fixtures.copy(model("llama-tied"), folder).resolve(name);
        byte[] whole = Files.readAllBytes(file);

        for (int length = whole.length - 1; length >= 0; length = length > 40 ? length * 7 / 8 : length - 1) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertRefused(modelOf(file), name + " is cut short", "Download it again");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"model.gguf", "model.safetensors", "config.json"})
    void aPageOrAPointerSavedAsTheModelIsCalledSo(String name) throws IOException {
        Path file = Fixtures.copy(model("llama-tied"), folder).resolve(name);

        assertRefused(modelOf(Files.writeString(file, PAGE)), name + " is an HTML page");
        assertRefused(modelOf(Files.writeString(file, POINTER)), name + " is a Git LFS pointer");
    }

    @Test
    void aPointerSavedAsTheTokenizerIsCalledSo() throws IOException {
        Files.writeString(folder.resolve("tokenizer.json"), POINTER);

        try (Checkpoint checkpoint = Checkpoint.open(folder)) {
            assertThatThrownBy(checkpoint::tokenizer).hasMessageContaining("tokenizer.json is a Git LFS pointer");
        }
    }

    @Test
    void aWrongPathSaysWhatToGiveInstead() throws IOException {
        assertRefused(folder.resolve("absent"), "does not exist");
        assertRefused(folder, "has no config.json");
        assertRefused(model("mixed-types"), "give the file itself, such as model.gguf");
        assertRefused(model("llama/model.safetensors"), "Give the folder");
        assertRefused(model("llama/logits.npy"), "is not a GGUF file");

        Files.copy(model("llama/config.json"), folder.resolve("config.json"));
        Files.createFile(folder.resolve("pytorch_model.bin"));
        assertRefused(folder, "save the model as safetensors");
    }

    @ParameterizedTest
    @CsvSource({
        "4, 1, version 1",
        "4, 50331648, big-endian",
        "8, 1000000000000, tensors",
        "16, -1, settings",
        "24, 9223372036854775807, more than the 64 MB",
        "24, -8, more than the 64 MB",
        "52, 99, unknown type 99"
    })
    void aGgufHeadersNumbersAreNotTrusted(int at, long value, String words) throws IOException {
        Path file = new SparseLlama().gguf(folder);
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putLong(at, value);

        assertRefused(Files.write(file, bytes), words);
    }

    @ParameterizedTest
    @CsvSource({"0, overlap", "-32, impossible", "9223372036854775776, impossible", "4294967296, cut short"})
    void aGgufTensorsOffsetIsNotTrusted(long offset, String words) throws IOException {
        SparseLlama llama = new SparseLlama();
        llama.tensors.get("output_norm.weight").offset = offset;

        assertRefused(llama.gguf(folder), "output_norm.weight", words);
    }

    @Test
    void aGgufTensorsShapeIsNotTrusted() throws IOException {
        SparseLlama llama = new SparseLlama();
        SparseLlama.Entry embedding = llama.tensors.get("token_embd.weight");

        embedding.shape = new long[] {1L << 32, 1L << 32};
        assertRefused(llama.gguf(folder), "impossible");
        embedding.shape = new long[] {2, 20, 32};
        assertRefused(llama.gguf(folder), "a vector or a matrix");
        embedding.shape = new long[] {40, 32};
        embedding.ggufType = 12;
        assertRefused(llama.gguf(folder), "whole Q4_K blocks");
    }

    @ParameterizedTest
    @ValueSource(ints = {9, 50})
    void deeplyNestedArraysAreRefused(int depth) throws IOException {
        Object nested = 1;
        for (int i = 0; i < depth; i++) {
            nested = List.of(nested);
        }
        assertRefused(new SparseLlama().set("nested", nested).gguf(folder), "nests arrays");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'dtype':'F32','shape':[4],'data_offsets':[0,12]                        | wrong for F32 of shape [4]
            'dtype':'F32','shape':[4294967296,4294967296],'data_offsets':[0,0]     | impossible
            'dtype':'F32','shape':[-2,-2],'data_offsets':[0,16]                    | impossible
            'dtype':'F32','shape':[4],'data_offsets':[16,0]                        | impossible
            'dtype':'I8','shape':[1],'data_offsets':[0,9223372036854775807]        | impossible
            'dtype':'F32','shape':[4],'data_offsets':[8,24]                        | cut short
            'dtype':'F32','data_offsets':[0,16]                                    | lacks its shape
            'shape':[4],'data_offsets':[0,16]                                      | has no type
            'dtype':'F8_E4M3','shape':[4,4],'data_offsets':[0,16]                  | embed_tokens.weight has type F8_E4M3
            'dtype':'Q8_0','shape':[300,32],'data_offsets':[0,16]                  | has type unknown Q8_0
            'dtype':'MXFP4','shape':[300,32],'data_offsets':[0,16]                 | has type unknown MXFP4
            'dtype'                                                                | not valid JSON
            """)
    void aSafetensorsHeaderIsNotTrusted(String fields, String words) throws IOException {
        Files.copy(model("llama-tied/config.json"), folder.resolve("config.json"));
        Files.write(
                folder.resolve("model.safetensors"),
                SparseLlama.safetensorsHeader("{'model.embed_tokens.weight':{" + fields + "}}", 16));

        assertRefused(folder, words);
    }

    @ParameterizedTest
    @CsvSource({
        "llama-rope-llama3, model.gguf, 7500",
        "gpt2, model.gguf, 7500",
        "gpt2, model.safetensors, 2600",
        "llama-rope-yarn, config.json, 600"
    })
    void aCorruptedHeaderEitherLoadsOrIsRefusedCleanly(String model, String name, int headerBytes) throws IOException {
        Path file = Fixtures.copy(model(model), folder).resolve(name);
        byte[] whole = Files.readAllBytes(file);
        int rounds = Integer.getInteger("lungo.corruptions", 300);
        int refused = 0;
        for (int seed = 0; seed < rounds; seed++) {
            Random random = new Random(seed * 7919L);
            byte[] bytes = whole.clone();
            bytes[random.nextInt(headerBytes)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : '0' + random.nextInt(10));
            try {
                useEverything(modelOf(Files.write(file, bytes)));
            } catch (ModelFileException e) {
                refused++;
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(refused).isPositive();
    }

    private static void useEverything(Path model) {
        try (Checkpoint checkpoint = Checkpoint.open(model)) {
            checkpoint.settings();
            checkpoint.tensors();
            checkpoint.specialTokens();
            checkpoint.chatTemplate();
            checkpoint.samplingDefaults();
            checkpoint.network(null).weights().forEach(BlockDecoder::decode);
            checkpoint.endTokens(checkpoint.tokenizer());
        }
    }

    private static Path modelOf(Path file) {
        return file.toString().endsWith(".gguf") ? file : file.getParent();
    }
}
