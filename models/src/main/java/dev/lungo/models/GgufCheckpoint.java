package dev.lungo.models;

import dev.lungo.models.family.Config;
import dev.lungo.models.family.ModelFamily;
import dev.lungo.text.tokenizer.Tokenizer;
import dev.lungo.text.tokenizer.Vocabulary;
import java.lang.foreign.Arena;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A model in one GGUF file or several. */
final class GgufCheckpoint extends Checkpoint {
    /** GGUF keeps one id of a model's list of end tokens, so the rest are known by their spelling. */
    private static final List<String> END_SPELLINGS = List.of(
            "<|im_end|>",
            "<|endoftext|>",
            "<|eot_id|>",
            "<|eom_id|>",
            "<|end_of_text|>",
            "</s>",
            "<|end|>",
            "<|eot|>",
            "<|return|>",
            "<|call|>",
            "<end_of_turn>",
            "<end_of_utterance>",
            "<eos>",
            "<turn|>",
            "<EOT>",
            "▁<EOT>",
            "[EOT]",
            "[EOS]",
            "<｜end▁of▁sentence｜>");

    private final GgufFile first;
    private final Settings metadata;
    private final Settings vocabulary;
    private final Lazy<List<String>> tokens;

    GgufCheckpoint(GgufFile first, Arena arena) {
        super(first.path(), arena);
        this.first = first;
        metadata = first.metadata();
        vocabulary = metadata.group("tokenizer.ggml");
        tokens = new Lazy<>(() -> GgufArray.strings(vocabulary, "tokens"));
    }

    @Override
    public String format() {
        return "GGUF";
    }

    @Override
    public String architecture() {
        return metadata.string("general.architecture");
    }

    @Override
    public Map<String, String> settings() {
        Settings model = metadata.group(metadata.string("general.architecture", ""));
        return new Summary()
                .add("layers", model, "block_count")
                .add("width", model, "embedding_length")
                .add("feed-forward width", model, "feed_forward_length")
                .add("heads", model, "attention.head_count")
                .add("KV heads", model, "attention.head_count_kv")
                .add("head size", model, "attention.key_length")
                .add("vocabulary", vocabulary.get("tokens") instanceof GgufArray array ? array.count() : null)
                .add("context", model, "context_length")
                .add("sliding window", model, "attention.sliding_window")
                .add("RoPE base", model, "rope.freq_base")
                .add("RoPE scaling", model, "rope.scaling.type")
                .lines();
    }

    @Override
    public boolean hasTokenizer() {
        return vocabulary.has("model") && vocabulary.has("tokens");
    }

    @Override
    public @Nullable String chatTemplate() {
        return metadata.optionalString("tokenizer.chat_template");
    }

    @Override
    public Map<String, String> specialTokens() {
        Map<String, String> spellings = new LinkedHashMap<>();
        spell("bos_token", "bos_token_id", spellings);
        spell("eos_token", "eos_token_id", spellings);
        spell("unk_token", "unknown_token_id", spellings);
        spell("sep_token", "seperator_token_id", spellings); // GGUF's own spelling.
        spell("pad_token", "padding_token_id", spellings);
        spell("mask_token", "mask_token_id", spellings);
        return spellings;
    }

    @Override
    public Set<Integer> endTokens(@Nullable Tokenizer tokenizer) {
        Set<Integer> ids = new TreeSet<>();
        if (tokenizer != null) {
            for (String spelling : END_SPELLINGS) {
                // Where <|return|> ends a reply, <|end|> only ends one of its messages.
                boolean endsLess = spelling.equals("<|end|>") && tokenizer.idOf("<|return|>") >= 0;
                if (tokenizer.isSpecial(tokenizer.idOf(spelling)) && !endsLess) {
                    ids.add(tokenizer.idOf(spelling));
                }
            }
        }
        ids.addAll(List.of(id("eos_token_id"), id("eot_token_id"), id("eom_token_id")));
        ids.remove(-1);
        return ids;
    }

    @Override
    public SamplingDefaults samplingDefaults() {
        Settings sampling = metadata.group("general.sampling");
        return new SamplingDefaults(
                null,
                sampling.optionalFloat("temp"),
                sampling.optionalInteger("top_k"),
                sampling.optionalFloat("top_p"),
                sampling.optionalFloat("min_p"),
                sampling.optionalFloat("penalty_repeat"));
    }

    @Override
    Map<String, StoredTensor> readTensors() {
        return GgufParts.tensors(first, arena);
    }

    @Override
    Config readConfig(ModelFamily family, boolean beyondUsual) {
        if (!metadata.string("general.type", "model").equals("model")) {
            throw metadata.unsupported("general.type", "Give the file of a whole model.");
        }
        return new GgufConfig(path, metadata.group(architecture()), stored()).read(family, beyondUsual);
    }

    @Override
    boolean isSpare(String tensor, Config config) {
        return new GgufConfig(path, metadata.group(architecture()), stored()).isSpare(tensor, config);
    }

    @Override
    Tokenizer readTokenizer() {
        if (!hasTokenizer()) {
            throw new ModelFileException(path + " has no vocabulary. Convert the model again with its tokenizer.");
        }
        return Tokenizer.fromVocabulary(new Vocabulary(
                vocabulary.string("model"),
                splitRule(),
                tokens.get(),
                vocabulary.has("scores") ? GgufArray.floats(vocabulary, "scores") : null,
                vocabulary.has("token_type") ? GgufArray.integers(vocabulary, "token_type") : null,
                vocabulary.has("merges") ? GgufArray.strings(vocabulary, "merges") : List.of(),
                id("bos_token_id"),
                id("eos_token_id"),
                id("unknown_token_id"),
                vocabulary.optionalFlag("add_bos_token"),
                vocabulary.optionalFlag("add_eos_token"),
                vocabulary.optionalFlag("add_space_prefix"),
                id("seperator_token_id"),
                new Vocabulary.Normalization(
                        vocabulary.optionalFlag("normalizer.nfc"),
                        vocabulary.optionalFlag("normalizer.lowercase"),
                        vocabulary.optionalFlag("normalizer.strip_accents"),
                        vocabulary.optionalFlag("remove_extra_whitespaces"),
                        vocabulary.has("precompiled_charsmap")
                                ? GgufArray.octets(vocabulary, "precompiled_charsmap")
                                : null)));
    }

    @Override
    TensorNames names() {
        return TensorNames.ofGguf(architecture());
    }

    @Override
    List<String> architectures(ModelFamily family) {
        return List.of(family.architecture());
    }

    /** The converter names these two as it does others, whose {@code tokenizer.json} differs in what GGUF cannot hold. */
    private @Nullable String splitRule() {
        String named = vocabulary.optionalString("pre");
        return switch (metadata.string("general.architecture", "") + " " + vocabulary.string("model") + " " + named) {
            case "smollm3 gpt2 smaug-bpe" -> "smollm3";
            case "phi3 llama default", "phi3 llama null" -> "phi-3";
            default -> named;
        };
    }

    private void spell(String name, String key, Map<String, String> spellings) {
        if (id(key) >= 0 && hasTokenizer()) {
            spellings.put(name, tokens.get().get(id(key)));
        }
    }

    /** -1 for no token, which files also say with an id beyond the vocabulary, such as an unsigned -1. */
    private int id(String key) {
        long id = vocabulary.has(key) ? vocabulary.as(key, Long.class, "a token id") : -1;
        int count = vocabulary.get("tokens") instanceof GgufArray array ? array.count() : Integer.MAX_VALUE;
        return id >= 0 && id < count ? (int) id : -1;
    }
}
