package dev.lungo.models.hub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CacheTest extends HubFixture {
    private static final String NEXT_COMMIT = "2".repeat(40);

    @Test
    void theLayoutIsTheStandardOne() throws IOException {
        assertThat(resolve(NAME)).isEqualTo(snapshot());
        assertThat(Files.readString(cached("refs/main"))).isEqualTo(FakeRepo.COMMIT);
        // From: echo 'hello world' | git hash-object --stdin
        assertThat(Files.readSymbolicLink(snapshot().resolve("config.json")))
                .hasToString("../../blobs/3b18e512dba79e4c8300dd08aeb37f8e728b8dad");
        assertThat(cached("blobs/" + FakeRepo.sha256(weights))).hasBinaryContent(weights);
        assertThat(filesIn(cached("blobs"))).hasSize(3);
        assertThat(filesIn(home.resolve("hub/.locks/models--org--model"))).contains(FakeRepo.sha256(weights) + ".lock");
    }

    @ParameterizedTest
    @CsvSource({
        "HF_HUB_CACHE, ~/a, a",
        "HF_HOME, ~/a, a/hub",
        "XDG_CACHE_HOME, ~/a, a/huggingface/hub",
        "HF_HOME, '', .cache/huggingface/hub"
    })
    void variablesMoveTheCache(String variable, String value, String folder) {
        environment.remove("HF_HOME");
        environment.put("HOME", home.toString());
        environment.put(variable, value);
        assertThat(resolve(NAME)).startsWithRaw(home.resolve(folder).resolve("models--org--model"));
    }

    @Test
    void resolveKeepsTheCachedRevisionAndPullFetchesWhatChanged() {
        Path first = resolve(NAME);
        repo.commit = NEXT_COMMIT;
        repo.add("config.json");
        server.requests.clear();
        assertThat(resolve(NAME)).isEqualTo(first);
        assertThat(server.requests).isEmpty();

        assertThat(hub().pull(NAME, SILENT)).isEqualTo(snapshot());
        assertThat(resolve(NAME).resolve("config.json")).hasContent("config.json");
        assertThat(requestsFor(WEIGHTS)).isEmpty();
    }

    @Test
    void aFailedUpdateLeavesTheEarlierRevisionInUse() {
        Path first = resolve(NAME);
        repo.commit = NEXT_COMMIT;
        repo.add(WEIGHTS);
        repo.fault(WEIGHTS, 100, exchange -> exchange.refuse(500));
        assertThatThrownBy(() -> hub().pull(NAME, SILENT)).isInstanceOf(HubException.class);
        assertThat(resolve(NAME)).isEqualTo(first);
    }

    @Test
    void anUnchangedQuantisationSurvivesANewRevision() {
        repo.add("m-Q4_0.gguf", "m-Q8_0.gguf");
        resolve(NAME + ":Q4_0");
        repo.commit = NEXT_COMMIT;
        resolve(NAME + ":Q8_0");
        environment.put("HF_HUB_OFFLINE", "1");
        assertThat(resolve(NAME + ":Q4_0")).hasContent("m-Q4_0.gguf");
    }

    @Test
    void offlineNothingIsAskedAndWhatIsMissingIsNamed() {
        hub().resolve(NAME, Need.TOKENIZER, SILENT);
        server.requests.clear();
        environment.put("HF_HUB_OFFLINE", "True");
        assertThat(hub().resolve(NAME, Need.TOKENIZER, SILENT)).isEqualTo(snapshot());
        assertRefusal(NAME).contains("lacks model.safetensors", "HF_HUB_OFFLINE");
        assertRefusal("org/other").contains("is not in the cache", "HF_HUB_OFFLINE");
        assertThatThrownBy(() -> hub().pull(NAME, SILENT)).hasMessageContaining("HF_HUB_OFFLINE");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aDamagedCacheIsRepaired() throws IOException {
        resolve(NAME);
        Files.writeString(cached("blobs/" + FakeRepo.sha256(weights)), "cut short");
        Files.delete(snapshot().resolve("config.json").toRealPath());
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
        assertThat(snapshot().resolve("config.json")).hasContent("hello world");

        Files.writeString(cached("refs/main"), "../..");
        Files.writeString(cached("trees/" + repo.commit + ".json"), "{");
        assertThat(resolve(NAME)).isEqualTo(snapshot());
    }

    @Test
    void aSnapshotThatTransformersCompletedNeedsNoNetwork() throws IOException {
        leaveSnapshot("config.json", "tokenizer.json", "tokenizer_config.json", "generation_config.json", WEIGHTS);
        write(cached(".no_exist/" + repo.commit + "/chat_template.jinja"), "");
        write(cached(".no_exist/" + repo.commit + "/special_tokens_map.json"), "");
        assertThat(resolve(NAME)).isEqualTo(snapshot());
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aSnapshotThatMayLackItsTemplateIsCompletedWhenTheHubAnswers() throws IOException {
        repo.add("chat_template.jinja");
        leaveSnapshot("config.json", "tokenizer.json", WEIGHTS);
        repo.fault("/main", Retry.ATTEMPTS, exchange -> exchange.refuse(503));
        assertThat(resolve(NAME).resolve("chat_template.jinja")).doesNotExist();
        assertThat(resolve(NAME).resolve("chat_template.jinja")).exists();
        assertThat(requestsFor(WEIGHTS)).isEmpty();
    }

    @Test
    void someOfTheShardsAreNotAModel() throws IOException {
        environment.put("HF_HUB_OFFLINE", "1");
        leaveSnapshot(
                "config.json", "tokenizer.json", "model-00001-of-00002.safetensors", "m-Q8_0-00001-of-00002.gguf");
        assertRefusal(NAME).contains("is incomplete");
        assertRefusal(NAME + ":Q8_0").contains("is incomplete");
    }

    @Test
    void aCacheThatCannotBeWrittenIsNamed() throws IOException {
        // Permissions would not stop a test that runs as root.
        write(home.resolve("hub"), "a file in the folder's place");
        assertRefusal(NAME).contains("Cannot write to the model cache " + home.resolve("hub"), "HF_HUB_CACHE");
    }

    @Test
    void aCacheBehindALinkWorksOnceTheLinkDoes() throws IOException {
        Path link = Files.createSymbolicLink(home.resolve("link"), Path.of("other disk/my models"));
        environment.put("HF_HOME", link.toString());
        assertRefusal(NAME).contains(link + " is a link to other disk/my models");

        Files.createDirectories(home.resolve("other disk/my models"));
        assertThat(resolve(NAME).resolve(WEIGHTS)).hasBinaryContent(weights);
    }

    @Test
    void aModelLargerThanTheDiskIsRefusedBeforeItIsFetched() {
        String tree = "[{\"type\": \"file\", \"path\": \"m.gguf\", \"size\": %d, \"oid\": \"%s\"}]"
                .formatted(Long.MAX_VALUE, repo.commit);
        repo.fault(repo.commit, 1, exchange -> exchange.reply(200, tree.getBytes(StandardCharsets.UTF_8)));
        assertRefusal(NAME).contains("MB free", "HF_HUB_CACHE");
        assertThat(requestsFor("m.gguf")).isEmpty();
    }

    /** As {@code hf_hub_download} leaves it where links are unavailable: plain files and no listing. */
    private void leaveSnapshot(String... files) throws IOException {
        write(cached("refs/main"), repo.commit);
        Files.createDirectories(snapshot());
        for (String file : files) {
            Files.write(snapshot().resolve(file), repo.files.getOrDefault(file, new byte[1]));
        }
    }
}
