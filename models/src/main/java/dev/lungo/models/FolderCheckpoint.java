package dev.lungo.models;

import dev.lungo.models.family.Config;
import dev.lungo.models.family.ModelFamily;
import dev.lungo.models.family.Purpose;
import dev.lungo.text.TextBytes;
import dev.lungo.text.tokenizer.Tokenizer;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model in a folder, as {@code transformers} saves it. */
final class FolderCheckpoint extends Checkpoint {
    /** The longest published templates have about 20 KB. */
    private static final int MAX_TEMPLATE_BYTES = 4 << 20;

    private static final String CONFIG = "config.json";
    private static final String TOKENIZER = "tokenizer.json";

    private static final List<String> UNAPPLIED_SAMPLING = List.of(
            "bad_words_ids",
            "begin_suppress_tokens",
            "epsilon_cutoff",
            "eta_cutoff",
            "forced_bos_token_id",
            "forced_eos_token_id",
            "max_new_tokens",
            "min_new_tokens",
            "no_repeat_ngram_size",
            "num_beams",
            "sequence_bias",
            "stop_strings",
            "suppress_tokens",
            "typical_p");

    private final Lazy<Settings> config = json(CONFIG);
    private final Lazy<Settings> generation = json("generation_config.json");
    private final Lazy<Settings> tokenizerConfig = json("tokenizer_config.json");

    FolderCheckpoint(Path folder, Arena arena) {
        super(folder, arena);
        if (!has(CONFIG) && !has(TOKENIZER) && !has("tokenizer_config.json")) {
            throw SafetensorsShards.lacks(folder, CONFIG);
        }
    }

    @Override
    public String format() {
        return "safetensors";
    }

    @Override
    public String architecture() {
        if (config.get().keys().isEmpty() && !has(CONFIG)) {
            throw SafetensorsShards.lacks(path, CONFIG);
        }
        return config.get().string("model_type");
    }

    @Override
    public Map<String, String> settings() {
        Settings model = textModel();
        Settings rope = TransformersRope.parameters(model);
        return new Summary()
                .add("layers", model, "num_hidden_layers", "n_layer")
                .add("width", model, "hidden_size", "n_embd")
                .add("feed-forward width", model, "intermediate_size", "n_inner")
                .add("heads", model, "num_attention_heads", "n_head")
                .add("KV heads", model, "num_key_value_heads")
                .add("head size", model, "head_dim")
                .add("vocabulary", model, "vocab_size")
                .add("context", model, "max_position_embeddings", "n_positions")
                .add(
                        "sliding window",
                        Boolean.FALSE.equals(model.get("use_sliding_window")) ? null : model.get("sliding_window"))
                .add("RoPE base", rope, "rope_theta")
                .add("RoPE base", model, "rope_theta")
                .add("RoPE scaling", rope, "rope_type", "type")
                .lines();
    }

    @Override
    public boolean hasTokenizer() {
        return has(TOKENIZER);
    }

    @Override
    public @Nullable String chatTemplate() {
        if (has("chat_template.jinja")) {
            return templateFile(path.resolve("chat_template.jinja"));
        }
        String template = template(tokenizerConfig.get());
        return template != null ? template : template(Settings.read(path.resolve("chat_template.json")));
    }

    @Override
    public Map<String, String> specialTokens() {
        Map<String, String> spellings = new LinkedHashMap<>();
        Settings current = tokenizerConfig.get();
        if (!current.has("tokenizer_class") && "gpt2".equals(config.get().get("model_type"))) {
            // GPT-2's own files leave these to the defaults of its tokenizer class.
            List.of("bos_token", "eos_token", "unk_token").forEach(name -> spellings.put(name, "<|endoftext|>"));
        }
        addSpellings(current, spellings);
        // As in transformers, the older file counts, and wins, only where the newer one lacks this key.
        if (!current.has("added_tokens_decoder")) {
            addSpellings(Settings.read(path.resolve("special_tokens_map.json")), spellings);
        }
        return spellings;
    }

    @Override
    public Set<Integer> endTokens(@Nullable Tokenizer tokenizer) {
        Set<Integer> ids = new TreeSet<>();
        for (Settings source : List.of(generation.get(), config.get(), textModel())) {
            Object declared = source.get("eos_token_id");
            for (Object id : declared instanceof List<?> several ? several : Collections.singleton(declared)) {
                if (id instanceof Long number && number == number.intValue()) {
                    ids.add(number.intValue());
                } else if (id != null) {
                    throw source.expected("eos_token_id", "a token id or a list of them");
                }
            }
        }
        String spelling = specialTokens().get("eos_token");
        if (tokenizer != null && spelling != null) {
            ids.add(tokenizer.idOf(spelling));
        }
        ids.removeIf(id -> id < 0);
        return ids;
    }

    @Override
    public SamplingDefaults samplingDefaults() {
        Settings sampling = generation.get();
        // These shape replies but not logits, so they are no reason to refuse the model.
        List<String> unapplied =
                UNAPPLIED_SAMPLING.stream().filter(sampling::has).toList();
        if (!unapplied.isEmpty()) {
            System.getLogger("dev.lungo.models")
                    .log(
                            System.Logger.Level.WARNING,
                            "Lungo does not apply these settings of generation_config.json: "
                                    + String.join(", ", unapplied) + ".");
        }
        return new SamplingDefaults(
                sampling.optionalFlag("do_sample"),
                sampling.optionalFloat("temperature"),
                sampling.optionalInteger("top_k"),
                sampling.optionalFloat("top_p"),
                sampling.optionalFloat("min_p"),
                sampling.optionalFloat("repetition_penalty"));
    }

    @Override
    Map<String, StoredTensor> readTensors() {
        return SafetensorsShards.tensors(path, arena);
    }

    @Override
    Config readConfig(ModelFamily family, boolean beyondUsual) {
        Settings outer = config.get();
        Map<String, @Nullable Object> shared = new HashMap<>();
        Stream.of("tie_word_embeddings", "quantization_config")
                .filter(outer::has)
                .forEach(key -> shared.put(key, outer.get(key)));
        Settings text = textModel()
                .sibling(shared)
                .over(textModel())
                .over(outer.sibling(TransformersDefaults.of(architecture())));
        SentenceModules modules = new SentenceModules(path, outer);
        Config c = new TransformersConfig(
                        text, TransformersConfig.kind(architecture()), modules.purpose(family.isEncoder()))
                .read(family, beyondUsual);
        if (c.purpose() instanceof Purpose.Generate) {
            return c;
        }
        Config.Lengths lengths = new Config.Lengths(
                c.lengths().most(), modules.usualLength(c.lengths().usual(), tokenizerConfig.get()));
        return new Config(
                c.vocabulary(),
                c.width(),
                lengths,
                c.epsilon(),
                c.layers(),
                c.biased(),
                c.mayTieHead(),
                c.tweaks(),
                c.purpose());
    }

    @Override
    Tokenizer readTokenizer() throws IOException {
        if (!hasTokenizer()) {
            throw new ModelFileException(path
                    + " has no tokenizer.json. Add it, or have transformers load and save the tokenizer to make one.");
        }
        FailedDownloads.check(path.resolve(TOKENIZER));
        tokenizerConfig.get(); // The tokenizer reads this file too, but cannot tell a failed download.
        return Tokenizer.fromJson(path.resolve(TOKENIZER));
    }

    @Override
    TensorNames names() {
        return TensorNames.ofTransformers(TransformersConfig.kind(architecture()), stored().keySet());
    }

    @Override
    List<String> architectures(ModelFamily family) {
        return family.modelTypes();
    }

    private Lazy<Settings> json(String name) {
        return new Lazy<>(() -> Settings.read(path.resolve(name)));
    }

    /** A broken link counts, so that it is reported and no other file is used in its place. */
    private boolean has(String file) {
        return Files.exists(path.resolve(file), LinkOption.NOFOLLOW_LINKS);
    }

    /** A model that also sees or hears keeps its language model's settings apart. */
    private Settings textModel() {
        return config.get().has("text_config") ? config.get().object("text_config") : config.get();
    }

    /** A token is a string, or an object with its {@code content}. */
    private static void addSpellings(Settings source, Map<String, String> spellings) {
        for (String key : source.keys()) {
            Object value = source.get(key);
            Object spelling = value instanceof Map<?, ?> token ? token.get("content") : value;
            if (key.endsWith("_token") && spelling instanceof String text) {
                spellings.put(key, text);
            } else if (key.equals("extra_special_tokens") && value instanceof Map<?, ?>) {
                addSpellings(source.object(key), spellings);
            } else if (value == null) {
                spellings.remove(key);
            }
        }
    }

    private static @Nullable String template(Settings source) {
        if (!(source.get("chat_template") instanceof List<?> named)) {
            return source.optionalString("chat_template");
        }
        for (Object entry : named) {
            if (entry instanceof Map<?, ?> fields
                    && "default".equals(fields.get("name"))
                    && fields.get("template") instanceof String template) {
                return template;
            }
        }
        return null;
    }

    private static String templateFile(Path file) {
        FailedDownloads.requireFile(file);
        try {
            if (Files.size(file) > MAX_TEMPLATE_BYTES) {
                throw ModelFileException.damaged(
                        file, "it should be a file of at most " + (MAX_TEMPLATE_BYTES >> 20) + " MB");
            }
            return TextBytes.decode(Files.readAllBytes(file), file.toString());
        } catch (IllegalArgumentException e) {
            throw new ModelFileException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw ModelFileException.unreadable(file, e);
        }
    }
}
