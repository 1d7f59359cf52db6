package dev.lungo.text.tokenizer;

import dev.lungo.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What {@code transformers} lays over {@code tokenizer.json} from the files beside it. */
record TokenizerConfig(Section config, Path modelConfig) {
    private static final List<String> ROLES =
            List.of("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token");

    static TokenizerConfig beside(Path tokenizerJson) throws IOException {
        return new TokenizerConfig(
                read(tokenizerJson.resolveSibling("tokenizer_config.json"), "tokenizer_config"),
                tokenizerJson.resolveSibling("config.json"));
    }

    private static Section read(Path file, String name) throws IOException {
        return Section.of(name, Files.isRegularFile(file) ? Json.read(file) : Map.of());
    }

    /** Tokens that add to those of {@code tokenizer.json} or replace their settings, in order of id. */
    List<Section> addedTokens() {
        if (!config.has("added_tokens_decoder")) {
            return List.of();
        }
        Section tokens = config.section("added_tokens_decoder");
        Map<Integer, Section> byId = new TreeMap<>();
        for (Object key : tokens.members().keySet()) {
            String id = String.valueOf(key);
            try {
                byId.put(Integer.valueOf(id), tokens.section(id));
            } catch (NumberFormatException e) {
                throw config.malformed("added_tokens_decoder", "an object from ids to tokens");
            }
        }
        return List.copyOf(byId.values());
    }

    /** Tokens that are special by being named, as {@code eos_token} is. */
    List<Section> namedTokens() {
        List<@Nullable Object> named = new ArrayList<>();
        for (String role : ROLES) {
            named.add(config.get(role));
        }
        for (String key : List.of("extra_special_tokens", "additional_special_tokens")) {
            named.addAll(config.get(key) instanceof Map<?, ?> byRole ? byRole.values() : config.list(key));
        }
        List<Section> tokens = new ArrayList<>();
        for (Object token : named) {
            if (token != null) {
                String name = config.name() + "'s special token";
                Map<Object, @Nullable Object> members = new HashMap<>(
                        token instanceof String content
                                ? Map.of("content", content)
                                : Section.of(name, token).members());
                members.put("special", true);
                tokens.add(new Section(name, members));
            }
        }
        return tokens;
    }

    /**
     * For a Llama model of class {@code LlamaTokenizer}, {@code transformers} discards the file's normaliser and
     * pre-tokenizer for a Metaspace. Returns its scheme, or null where the file holds.
     */
    PreTokenizer.@Nullable Prefix llamaPrefix() throws IOException {
        String tokenizerClass = config.string("tokenizer_class", "");
        if (!List.of("LlamaTokenizer", "LlamaTokenizerFast").contains(tokenizerClass)
                || !read(modelConfig, "config").string("model_type", "llama").equals("llama")) {
            return null;
        }
        if (!config.flag("add_prefix_space", true)) {
            return PreTokenizer.Prefix.NEVER;
        }
        return config.flag("legacy", false) ? PreTokenizer.Prefix.ALWAYS : PreTokenizer.Prefix.FIRST;
    }

    /** Whether {@code transformers} discards the file's normaliser and pre-tokenizer for BERT's. */
    boolean isBert() throws IOException {
        return hasClass(
                List.of("BertTokenizer", "DistilBertTokenizer", "ElectraTokenizer"),
                List.of("bert", "distilbert", "electra", "nomic_bert"));
    }

    Normalizer bertNormalizer() {
        boolean lowercases = config.flag("do_lower_case", true);
        return new BertNormalizer(
                true,
                config.flag("tokenize_chinese_chars", true),
                config.flag("strip_accents", lowercases),
                lowercases);
    }

    /** Whether {@code transformers} keeps only the file's character map, and splits as XLM-RoBERTa does. */
    boolean isXlmRoberta() throws IOException {
        return hasClass(List.of("XLMRobertaTokenizer"), List.of("xlm-roberta"));
    }

    PreTokenizer xlmRobertaPreTokenizer() {
        return PreTokenizer.spacedWords(
                config.flag("add_prefix_space", true) ? PreTokenizer.Prefix.ALWAYS : PreTokenizer.Prefix.NEVER);
    }

    /** Where no class is named, the type of model implies one. */
    private boolean hasClass(List<String> classes, List<String> modelTypes) throws IOException {
        return config.has("tokenizer_class")
                ? classes.contains(config.string("tokenizer_class").replace("Fast", ""))
                : modelTypes.contains(read(modelConfig, "config").string("model_type", ""));
    }
}
