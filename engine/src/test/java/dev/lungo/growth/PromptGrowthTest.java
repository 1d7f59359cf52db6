package dev.lungo.growth;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Message;
import dev.lungo.Model;
import dev.lungo.ReplyStream;
import dev.lungo.Tool;
import dev.lungo.ToolCall;
import dev.lungo.engine.ChatJson;
import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Growth;
import dev.lungo.text.Json;
import dev.lungo.text.tokenizer.Tokenizer;
import dev.lungo.text.tokenizer.Vocabulary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class PromptGrowthTest {
    private static final Path TOKENIZERS =
            Path.of(System.getProperty("lungo.root"), "text/src/test/resources/tokenizers");

    @TempDir
    Path folder;

    /** Byte-level BPE, SentencePiece BPE by rank and by score, WordPiece and Unigram. */
    @ParameterizedTest
    @ValueSource(strings = {"llama3", "llama2", "scored", "bert", "xlm-roberta"})
    void tokenisingIsLinear(String name) throws IOException {
        Tokenizer tokenizer = name.equals("scored")
                ? Tokenizer.fromVocabulary(scoredVocabulary())
                : Tokenizer.fromJson(TOKENIZERS.resolve(name).resolve("tokenizer.json"));
        Growth.assertLinear("characters for " + name, 20_000, characters -> {
            String text = Prose.of(characters, 1);
            return () -> tokenizer.encode(text, true);
        });
    }

    @Test
    void aChatWithCallsBecomesTokensInLinearTime() {
        GenerationOptions options =
                GenerationOptions.builder().tool(Tool.of("look", "Looks up.")).build();
        try (LoadedModel model =
                Fixtures.load("models/llama", LoadOptions.builder().threads(1), Diagnostics.NONE)) {
            Growth.assertLinear("messages", 200, messages -> {
                List<Message> chat = new ArrayList<>();
                for (String sentence : Prose.sentences(messages / 4)) {
                    String id = "call" + chat.size();
                    chat.add(Message.user(sentence));
                    chat.add(Message.assistant("", List.of(ToolCall.of(id, "look", "{}"))));
                    chat.add(Message.toolResult(id, sentence));
                    chat.add(Message.assistant(sentence));
                }
                return () -> model.text().chat(ChatJson.messages(chat), Map.of(), options);
            });
        }
    }

    @Test
    void readingAPromptIsLinearButForAttention() throws IOException {
        try (Model model = withLongContext("mistral")) {
            Growth.assertLinear("a prompt under a window", 1000, characters -> reading(model, characters));
        }
    }

    @Test
    void fullAttentionIsQuadraticInTimeAlone() throws IOException {
        try (Model model = withLongContext("llama")) {
            Growth.assertAtMostQuadratic("a prompt", 1000, characters -> reading(model, characters));
        }
    }

    @Test
    void aStreamedReplyWithStopStringsIsLinear() throws IOException {
        try (Model model = withLongContext("mistral")) {
            Growth.assertLinear("a reply", 500, tokens -> {
                GenerationOptions.Builder options = GenerationOptions.builder()
                        .maxTokens(tokens)
                        .temperature(2)
                        .seed(1)
                        .presencePenalty(0.5)
                        .logitBias(2, -100); // The end token.
                Prose.sentences(16).forEach(options::stop);
                return () -> {
                    try (ReplyStream stream = model.streamCompletion("The sky", options.build())) {
                        stream.forEach(_ -> {});
                        assertThat(stream.reply().finishReason()).isEqualTo(FinishReason.LENGTH);
                    }
                };
            });
        }
    }

    /** Each prompt is new, so that the prefix cache works but saves nothing. */
    private static Runnable reading(Model model, int characters) {
        AtomicLong seed = new AtomicLong(characters * 1000L);
        GenerationOptions options = GenerationOptions.builder().maxTokens(1).build();
        return () -> model.complete(Prose.of(characters, seed.incrementAndGet()), options);
    }

    private Model withLongContext(String name) throws IOException {
        Path config = Fixtures.copy("models/" + name, folder).resolve("config.json");
        Files.writeString(config, Files.readString(config).replace("embeddings\": 512", "embeddings\": 16384"));
        Files.deleteIfExists(folder.resolve("generation_config.json"));
        return Lungo.load(
                folder.toString(),
                LoadOptions.builder().threads(1).cacheTokens(32_768).build());
    }

    private static Vocabulary scoredVocabulary() throws IOException {
        Map<?, ?> file = (Map<?, ?>) Json.read(TOKENIZERS.resolve("scored/vocabulary.json"));
        List<String> tokens =
                ((List<?>) file.get("tokens")).stream().map(String.class::cast).toList();
        float[] scores = new float[tokens.size()];
        int[] types = new int[tokens.size()];
        for (int id = 0; id < tokens.size(); id++) {
            scores[id] = ((Number) ((List<?>) file.get("scores")).get(id)).floatValue();
            types[id] = ((Number) ((List<?>) file.get("types")).get(id)).intValue();
        }
        return new Vocabulary("llama", null, tokens, scores, types, List.of(), -1, -1, -1, null, null, null);
    }
}
