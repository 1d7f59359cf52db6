package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectionTest extends HubFixture {
    @Test
    void anExistingPathIsReturnedAsItIs() {
        assertThat(resolve(home.toString())).isEqualTo(home);
        assertThat(hub().pull("pom.xml", SILENT)).isEqualTo(Path.of("pom.xml"));
        assertThat(server.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"./absent", "../absent", "/absent/x", "~/x", "a/b.gguf", "m.GGUF", "a/b/c", "a/b/", "C:\\m"})
    void aMissingPathIsNotTakenForAHubName(String model) {
        assertRefusal(model).startsWith(model + " does not exist");
        assertThat(server.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", " ", ":", "gpt2", "a/b:", "a/b?x", "a/..", "a--b/c", "a/b c", "a/\0", "https://127.0.0.1/b"})
    void aMalformedNameIsRefusedWithTheRightForm(String model) {
        assertRefusal(model).contains("org/name");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void onlyTheFilesThatLungoReadsAreFetched() throws IOException {
        repo.add(
                "README.md", "onnx/model.onnx", "original/model.safetensors", "consolidated.safetensors", "vocab.json");
        repo.add("pytorch_model.bin", "m-Q4_K_M.gguf", "generation_config.json", "tokenizer_config.json");
        repo.add("chat_template.jinja");
        assertThat(filesIn(hub().resolve(NAME, Need.TOKENIZER, SILENT)))
                .containsExactlyInAnyOrder(
                        "config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja");
        assertThat(filesIn(resolve(NAME))).hasSize(6).contains("generation_config.json", WEIGHTS);
    }

    @Test
    void theIndexDecidesWhichShardsAreFetched() throws IOException {
        publishIndex("{\"a\": \"m-1-of-2.safetensors\", \"b\": \"m-2-of-2.safetensors\"}");
        repo.add("m-1-of-2.safetensors", "m-2-of-2.safetensors", "m-1-of-3.safetensors", "consolidated.safetensors");
        assertThat(filesIn(resolve(NAME)))
                .filteredOn(name -> name.endsWith(".safetensors"))
                .containsExactlyInAnyOrder("m-1-of-2.safetensors", "m-2-of-2.safetensors");
    }

    @ParameterizedTest
    @CsvSource({"../../../../x, cannot be stored", "/x, cannot be stored", "absent.safetensors, lacks its part"})
    void anIndexCanOnlyNameFilesOfItsRepository(String shard, String message) {
        publishIndex("{\"a\": \"" + shard + "\"}");
        assertRefusal(NAME).contains(message);
    }

    @Test
    void aRepositoryWithoutReadableWeightsIsRefusedBeforeAnyDownload() {
        repo.files.remove(WEIGHTS);
        repo.add("pytorch_model.bin", "consolidated.safetensors");
        assertRefusal(NAME).contains("safetensors", "GGUF");
        assertRefusal(NAME + ":Q4_K_M").contains("has no GGUF files");
        assertThat(requestsFor(".json")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "'', M-3B-Q4_K_M.gguf",
        ":q4_k_m, M-3B-Q4_K_M.gguf",
        ":Q4_0, m.q4_0.gguf",
        ":Q4_0_4_4, M-Q4_0_4_4.gguf",
        ":F16, x-f16.gguf",
        ":bf16, M-BF16.gguf",
        ":Q2_K, Q2_K/a model+.gguf",
        ":UD-Q4_K_XL, M-UD-Q4_K_XL.gguf",
        ":Q4_K_XL, M-UD-Q4_K_XL.gguf",
        ":M-BF16.gguf, M-BF16.gguf"
    })
    void aTagPicksExactlyItsFile(String tag, String file) throws IOException {
        publishGguf("M-3B-Q4_K_M.gguf", "M-Q4_0_4_4.gguf", "m.q4_0.gguf", "M-IQ4_XS.gguf", "M-BF16.gguf", "x-f16.gguf");
        repo.add("mmproj-F16.gguf", "Q2_K/a model+.gguf", "M-UD-Q4_K_XL.gguf");
        assertThat(resolve(NAME + tag)).isEqualTo(snapshot().resolve(file)).hasContent(file);
        assertThat(filesIn(snapshot())).containsExactly(file);
    }

    @Test
    void anUnknownTagListsThoseThatExist() {
        publishGguf("m-Q4_K_M.gguf", "m-q8_0-00001-of-00002.gguf", "mmproj-F16.gguf", "imatrix.gguf");
        assertRefusal(NAME + ":Q4_K").endsWith("one of: Q4_K_M, Q8_0.");
    }

    @Test
    void withoutTheUsualQuantisationANeighbourIsTaken() {
        publishGguf("m-F16.gguf", "m-IQ2_XS.gguf", "m-Q8_0.gguf");
        assertThat(resolve(NAME)).hasFileName("m-Q8_0.gguf");
    }

    @Test
    void aSplitFileComesWholeOrNotAtAll() throws IOException {
        publishGguf("Q8_0/m-Q8_0-00001-of-00002.gguf");
        assertRefusal(NAME + ":Q8_0").contains("lacks its part Q8_0/m-Q8_0-00002-of-00002.gguf");
        repo.add("Q8_0/m-Q8_0-00002-of-00002.gguf");
        assertThat(resolve(NAME + ":Q8_0")).hasContent("Q8_0/m-Q8_0-00001-of-00002.gguf");
        assertThat(filesIn(snapshot())).hasSize(2);
    }

    private void publishIndex(String weightMap) {
        repo.files.remove(WEIGHTS);
        repo.files.put(WEIGHTS + ".index.json", ("{\"weight_map\": " + weightMap + "}").getBytes(UTF_8));
    }

    private void publishGguf(String... files) {
        repo.files.remove(WEIGHTS);
        repo.add(files);
    }
}
