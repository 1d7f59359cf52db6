package dev.lungo.text.tokenizer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Assembles a tokenizer from {@code tokenizer.json} and its {@link TokenizerConfig}. */
final class JsonLoader {
    private JsonLoader() {}

    static Tokenizer load(Path path) throws IOException {
        try {
            return assemble(new TokenizerFile(path), TokenizerConfig.beside(path));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Cannot load " + path + ": " + e.getMessage(), e);
        }
    }

    private static Tokenizer assemble(TokenizerFile file, TokenizerConfig config) throws IOException {
        Section root = file.settings();
        // Truncation and padding record how the author last batched texts; transformers switches both off too.
        root.allowOnly(
                "version",
                "truncation",
                "padding",
                "added_tokens",
                "normalizer",
                "pre_tokenizer",
                "model",
                "post_processor",
                "decoder");
        WordModel model = JsonModels.read(root.section("model"), file);

        TokenTable tokens = file.tokens();
        int modelSize = tokens.size();
        List<AddedToken> added = addedTokens(root, config, tokens);
        BitSet unlearned = new BitSet();
        unlearned.set(modelSize, tokens.size());

        Normalizer normalizer = JsonStages.normalizer(root);
        PreTokenizer preTokenizer = JsonStages.preTokenizer(root);
        Decoder decoder = JsonStages.decoder(root, unlearned);
        PreTokenizer.Prefix prefix = preTokenizer.writesBytes() ? null : config.llamaPrefix();
        if (prefix != null) {
            normalizer = Normalizer.NONE;
            preTokenizer = new PreTokenizer.Metaspace(Characters.METASPACE, prefix);
            decoder = new Decoder(
                    Decoder.pieces(Characters.METASPACE, true), new BitSet(), prefix != PreTokenizer.Prefix.NEVER);
        } else if (model instanceof WordPiece && config.isBert()) {
            normalizer = config.bertNormalizer();
            preTokenizer = CharacterSplit.AT_PUNCTUATION;
        } else if (model instanceof Unigram && config.isXlmRoberta()) {
            normalizer = JsonStages.precompiledOnly(root);
            preTokenizer = config.xlmRobertaPreTokenizer();
        }
        Encoder encoder = new Encoder(added, normalizer, preTokenizer, model);
        return new Tokenizer(
                tokens,
                added,
                encoder,
                JsonStages.postProcessor(root, tokens.size()),
                decoder.withNormalized(added, normalizer));
    }

    /** Lists the added tokens, and enters the new ones in the table. */
    private static List<AddedToken> addedTokens(Section root, TokenizerConfig config, TokenTable tokens) {
        Map<String, Section> byContent = new LinkedHashMap<>();
        for (Section token : root.sections("added_tokens")) {
            byContent.put(token.string("content"), token);
        }
        for (Section token : config.addedTokens()) {
            byContent.put(token.string("content"), token);
        }
        for (Section token : config.namedTokens()) {
            byContent.putIfAbsent(token.string("content"), token);
        }
        byContent.remove("");
        List<AddedToken> added = new ArrayList<>();
        byContent.forEach((content, token) -> {
            // The reference, too, numbers new tokens in order and pays no heed to the ids that the file gives them.
            if (tokens.idOf(content) < 0) {
                tokens.add(content, tokens.size());
            }
            boolean special = token.flag("special", false);
            added.add(new AddedToken(
                    tokens.idOf(content),
                    content,
                    special,
                    token.flag("normalized", !special),
                    token.flag("single_word", false),
                    token.flag("lstrip", false),
                    token.flag("rstrip", false)));
        });
        return added;
    }
}
