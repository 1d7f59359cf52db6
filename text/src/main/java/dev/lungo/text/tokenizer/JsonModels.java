package dev.lungo.text.tokenizer;

import java.util.List;

/** Builds the model from its description in {@code tokenizer.json}, before any added token enters the table. */
final class JsonModels {
    private JsonModels() {}

    static WordModel read(Section model, TokenizerFile file) {
        return switch (model.type()) {
            case "BPE" -> bpe(model, file);
            case "WordPiece" -> wordPiece(model, file.tokens());
            case "Unigram" -> unigram(model, file);
            default -> throw model.unsupportedType();
        };
    }

    private static WordModel bpe(Section model, TokenizerFile file) {
        TokenTable tokens = file.tokens();
        if (tokens.size() == 0 || file.scores().length > 0) {
            throw model.malformed("vocab", "an object from tokens to ids");
        }
        model.allowOnly(
                "type",
                "dropout",
                "unk_token",
                "continuing_subword_prefix",
                "end_of_word_suffix",
                "fuse_unk",
                "byte_fallback",
                "ignore_merges");
        if (model.has("dropout") && !(model.get("dropout") instanceof Number rate && rate.doubleValue() == 0)) {
            throw model.unsupported("dropout");
        }
        for (String affix : List.of("continuing_subword_prefix", "end_of_word_suffix")) {
            if (!model.string(affix, "").isEmpty()) {
                throw model.unsupported("a non-empty " + affix);
            }
        }
        MergeTable merges = new MergeTable(file.mergeParts(), tokens);
        int unusable = merges.firstUnusable();
        if (unusable >= 0) {
            throw new IllegalArgumentException("The merge of %s and %s needs a token that the vocabulary lacks."
                    .formatted(
                            Section.quote(file.mergeParts().get(2 * unusable)),
                            Section.quote(file.mergeParts().get(2 * unusable + 1))));
        }
        return new RankedBpe(
                tokens,
                tokens.size(),
                merges,
                model.flag("byte_fallback", false) ? new ByteTokens(tokens) : ByteTokens.NONE,
                model.has("unk_token") ? tokens.idOf(model.string("unk_token")) : -1,
                model.flag("fuse_unk", false),
                model.flag("ignore_merges", false));
    }

    private static WordModel wordPiece(Section model, TokenTable tokens) {
        model.allowOnly("type", "unk_token", "continuing_subword_prefix", "max_input_chars_per_word");
        int unknown = tokens.idOf(model.string("unk_token"));
        if (unknown < 0) {
            throw model.malformed("unk_token", "a token from the vocabulary");
        }
        return new WordPiece(
                new PieceTrie(tokens, id -> true),
                model.string("continuing_subword_prefix", WordPiece.CONTINUATION),
                unknown,
                model.integer("max_input_chars_per_word", WordPiece.USUAL_MAX_WORD_LENGTH, Integer.MAX_VALUE));
    }

    private static WordModel unigram(Section model, TokenizerFile file) {
        double[] scores = file.scores();
        if (scores.length == 0 || scores.length != file.tokens().size()) {
            throw model.malformed("vocab", "a list of tokens with their scores");
        }
        model.allowOnly("type", "unk_id", "byte_fallback");
        if (model.flag("byte_fallback", false)) {
            throw model.unsupported("byte_fallback in a Unigram model");
        }
        int unknown = model.integer("unk_id", -1, scores.length - 1);
        if (unknown < 0) {
            throw model.unsupported("no unk_id");
        }
        return new Unigram(file.tokens(), scores, id -> true, unknown);
    }
}
