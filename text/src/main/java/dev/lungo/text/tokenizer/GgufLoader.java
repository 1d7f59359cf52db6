package dev.lungo.text.tokenizer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

/** Assembles a tokenizer from a GGUF file's {@link Vocabulary}. */
final class GgufLoader {
    // Values of tokenizer.ggml.token_type.
    private static final int NORMAL = 1;
    private static final int UNKNOWN = 2;
    private static final int CONTROL = 3;
    private static final int USER_DEFINED = 4;

    /** Converters have often typed these as ordinary tokens. */
    private static final List<String> TURN_MARKERS = List.of(
            "<|im_start|>",
            "<|im_end|>",
            "<|eot_id|>",
            "<|eom_id|>",
            "<|end|>",
            "<|endoftext|>",
            "<|end_of_text|>",
            "<start_of_turn>",
            "<end_of_turn>");

    private final Vocabulary vocabulary;
    private final TokenTable tokens = new TokenTable();
    private final List<AddedToken> added = new ArrayList<>();
    private final BitSet specialIds = new BitSet();
    private final BitSet addedIds = new BitSet();
    private final BitSet pieceIds = new BitSet();
    private final int bos;
    private final int eos;
    private final int unknown;
    private final int separator;

    static Tokenizer load(Vocabulary vocabulary) {
        return switch (vocabulary.model()) {
            case "gpt2" -> new GgufLoader(vocabulary, -1, -1, -1).byteLevel();
            case "llama" -> new GgufLoader(vocabulary, 1, 2, 0).scored();
            case "gemma4" -> new GgufLoader(vocabulary, -1, -1, -1).rankedPieces();
            case "bert" -> {
                List<String> pieces = asWordPieces(vocabulary);
                yield new GgufLoader(
                                vocabulary,
                                pieces,
                                pieces.indexOf("[CLS]"),
                                pieces.indexOf("[SEP]"),
                                pieces.indexOf("[UNK]"))
                        .wordPiece();
            }
            case "t5" -> new GgufLoader(vocabulary, -1, 1, 2).unigram();
            default ->
                throw new IllegalArgumentException("The tokenizer " + Section.quote(vocabulary.model())
                        + " (tokenizer.ggml.model) is not supported. Lungo reads gpt2, llama, gemma4, bert and t5.");
        };
    }

    private GgufLoader(Vocabulary vocabulary, int defaultBos, int defaultEos, int defaultUnknown) {
        this(vocabulary, vocabulary.tokens(), defaultBos, defaultEos, defaultUnknown);
    }

    private GgufLoader(
            Vocabulary vocabulary, List<String> spellings, int defaultBos, int defaultEos, int defaultUnknown) {
        this.vocabulary = vocabulary;
        for (String token : withoutPadding(spellings)) {
            tokens.add(token, tokens.size());
        }
        if (tokens.size() == 0) {
            throw new IllegalArgumentException("tokenizer.ggml.tokens is empty. Convert the model again.");
        }
        bos = id("bos", vocabulary.bos(), defaultBos);
        eos = id("eos", vocabulary.eos(), defaultEos);
        unknown = id("unknown", vocabulary.unknown(), defaultUnknown);
        separator = id("seperator", vocabulary.separator(), eos); // GGUF's own spelling.
        classify();
    }

    /** Undoes the converter's respelling, which marks the pieces that start a word instead of those that go on. */
    private static List<String> asWordPieces(Vocabulary vocabulary) {
        int[] types = Objects.requireNonNullElse(vocabulary.tokenTypes(), new int[0]);
        List<String> pieces = new ArrayList<>();
        for (String token : vocabulary.tokens()) {
            int id = pieces.size();
            // Older converters went by the brackets, not by the type.
            if ((id < types.length && types[id] == CONTROL) || (token.startsWith("[") && token.endsWith("]"))) {
                pieces.add(token);
            } else if (token.length() > 1 && token.startsWith(Characters.METASPACE)) {
                pieces.add(token.substring(1));
            } else {
                pieces.add(WordPiece.CONTINUATION + token);
            }
        }
        return pieces;
    }

    /** Converters invent a token for each spare row of the embedding. Those are no part of the vocabulary. */
    private static List<String> withoutPadding(List<String> all) {
        int size = all.size();
        while (size > 0 && all.get(size - 1).equals("[PAD" + (size - 1) + "]")) {
            size--;
        }
        return all.subList(0, size);
    }

    private int id(String role, int declared, int fallback) {
        if (declared >= tokens.size()) {
            throw new IllegalArgumentException(
                    "tokenizer.ggml.%s_token_id is %d, but there are only %d tokens. Convert the model again."
                            .formatted(role, declared, tokens.size()));
        }
        return declared >= 0 ? declared : fallback < tokens.size() ? fallback : -1;
    }

    private void classify() {
        for (String marker : TURN_MARKERS) {
            if (tokens.idOf(marker) >= 0) {
                specialIds.set(tokens.idOf(marker));
            }
        }
        String bracketed = vocabulary.model().equals("bert") ? "<.+>|\\[.+]" : "<.+>";
        for (int id : new int[] {bos, eos, unknown, separator}) {
            // A model may also end its text with an ordinary token, such as a newline.
            if (id >= 0 && tokens.token(id).matches(bracketed)) {
                specialIds.set(id);
            }
        }
        int[] types = vocabulary.tokenTypes();
        if (types != null) {
            requireOnePerToken("token_type", types.length);
        }
        for (int id = 0; id < tokens.size(); id++) {
            classify(id, types == null ? NORMAL : types[id]);
        }
    }

    private void classify(int id, int type) {
        if (type == CONTROL || type == UNKNOWN) {
            specialIds.set(id);
        }
        boolean special = specialIds.get(id);
        if (special || type == USER_DEFINED) {
            String token = tokens.token(id);
            // Phi-3's turn markers swallow the white space after them.
            boolean strips = "phi-3".equals(vocabulary.preTokenizer())
                    && !List.of("<unk>", "<s>", "<|endoftext|>").contains(token);
            added.add(new AddedToken(id, token, special, false, false, false, strips));
            addedIds.set(id);
        }
        if (!special && (type == NORMAL || type == USER_DEFINED)) {
            pieceIds.set(id);
        }
    }

    private Tokenizer byteLevel() {
        String name = vocabulary.preTokenizer();
        if (name == null || name.isEmpty()) {
            System.getLogger(Tokenizer.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "The file names no pre-tokenizer, so text may be split wrongly. Convert the model again.");
            name = "default";
        }
        GgufSplitRule rule = GgufSplitRule.named(name);
        // A byte that the vocabulary lacks is dropped: converters fill in an unknown id that the model never used.
        WordModel model =
                new RankedBpe(tokens, tokens.size(), merges(), ByteTokens.NONE, -1, false, rule.wholeWordsFirst());
        return new Tokenizer(
                tokens,
                added,
                new Encoder(added, Normalizer.NONE, rule.preTokenizer(), model),
                postProcessor(rule.addsBos()),
                new Decoder(ByteAlphabet::decode, addedIds, false));
    }

    private Tokenizer scored() {
        float[] scores = vocabulary.scores();
        if (scores == null) {
            scores = new float[tokens.size()];
        }
        requireOnePerToken("scores", scores.length);
        return sentencePiece(new ScoredBpe(tokens, scores, pieceIds, unknown), true);
    }

    private Tokenizer rankedPieces() {
        return sentencePiece(
                new RankedBpe(tokens, tokens.size(), merges(), new ByteTokens(tokens), unknown, true, false), false);
    }

    private Tokenizer sentencePiece(WordModel model, boolean prefixByDefault) {
        boolean prefixed = Objects.requireNonNullElse(vocabulary.addSpacePrefix(), prefixByDefault);
        Normalizer normalizer = Normalizer.sequence(
                List.of(Normalizer.prepend(prefixed ? " " : ""), Normalizer.replace(" ", Characters.METASPACE)));
        return new Tokenizer(
                tokens,
                added,
                new Encoder(added, normalizer, PreTokenizer.NONE, model),
                postProcessor(true),
                new Decoder(Decoder.pieces(Characters.METASPACE, true), specialIds, prefixed));
    }

    private Tokenizer wordPiece() {
        Vocabulary.Normalization settings = vocabulary.normalization();
        boolean lowercases = Objects.requireNonNullElse(settings.lowercase(), true);
        Normalizer normalizer = Normalizer.sequence(List.of(
                Objects.requireNonNullElse(settings.nfc(), false)
                        ? Normalizer.unicode(java.text.Normalizer.Form.NFC)
                        : Normalizer.NONE,
                new BertNormalizer(
                        true, true, Objects.requireNonNullElse(settings.stripAccents(), lowercases), lowercases)));
        WordModel model = new WordPiece(
                new PieceTrie(tokens, pieceIds::get),
                WordPiece.CONTINUATION,
                required("unknown", unknown),
                WordPiece.USUAL_MAX_WORD_LENGTH);
        // BERT is never run without its frame, whatever add_bos_token and add_eos_token say.
        return new Tokenizer(
                tokens,
                added,
                new Encoder(added, normalizer, CharacterSplit.AT_PUNCTUATION, model),
                PostProcessor.bert(new int[] {required("bos", bos)}, new int[] {required("seperator", separator)}),
                Decoder.wordPieces(WordPiece.CONTINUATION, true));
    }

    private Tokenizer unigram() {
        float[] scores = Objects.requireNonNullElse(vocabulary.scores(), new float[0]);
        requireOnePerToken("scores", scores.length);
        double[] widened = new double[tokens.size()];
        Arrays.setAll(widened, id -> scores[id]);
        WordModel model = new Unigram(tokens, widened, pieceIds::get, required("unknown", unknown));

        byte[] charsMap = vocabulary.normalization().precompiledCharsMap();
        boolean mergesSpaces =
                Objects.requireNonNullElse(vocabulary.normalization().removeExtraWhitespaces(), false);
        // As in llama.cpp, merging spaces implies the prefix. Converted files rely on that.
        boolean prefixed = mergesSpaces || Objects.requireNonNullElse(vocabulary.addSpacePrefix(), false);
        Normalizer normalizer = Normalizer.sequence(List.of(
                charsMap == null || charsMap.length == 0 ? Normalizer.NONE : new PrecompiledNormalizer(charsMap),
                Normalizer.prepend(prefixed && !mergesSpaces ? " " : "")));
        PreTokenizer words = mergesSpaces
                ? PreTokenizer.spacedWords(PreTokenizer.Prefix.ALWAYS)
                : new PreTokenizer.Metaspace(Characters.METASPACE, PreTokenizer.Prefix.NEVER).splitting();
        return new Tokenizer(
                tokens,
                added,
                new Encoder(added, normalizer, words, model),
                PostProcessor.roberta(
                        frame("bos", bos, Objects.requireNonNullElse(vocabulary.addBos(), bos >= 0)),
                        frame("eos", separator, Objects.requireNonNullElse(vocabulary.addEos(), true))),
                new Decoder(Decoder.pieces(Characters.METASPACE, false), specialIds, prefixed));
    }

    private static int required(String role, int id) {
        if (id < 0) {
            throw new IllegalArgumentException(
                    "tokenizer.ggml.%s_token_id is missing. Convert the model again.".formatted(role));
        }
        return id;
    }

    private MergeTable merges() {
        StringPool parts = new StringPool();
        for (String merge : vocabulary.merges()) {
            MergeTable.addParts(merge, parts);
        }
        // Converters respell added tokens, which leaves the merges that led to them unusable and unneeded.
        return new MergeTable(parts, tokens);
    }

    private PostProcessor postProcessor(boolean bosByDefault) {
        return PostProcessor.around(
                frame("bos", bos, Objects.requireNonNullElse(vocabulary.addBos(), bosByDefault && bos >= 0)),
                frame("eos", eos, Objects.requireNonNullElse(vocabulary.addEos(), false)));
    }

    private static int[] frame(String role, int id, boolean wanted) {
        if (wanted && id < 0) {
            throw new IllegalArgumentException(
                    "tokenizer.ggml.add_%s_token is set, but there is no %s_token_id. Convert the model again."
                            .formatted(role, role));
        }
        return wanted ? new int[] {id} : new int[0];
    }

    private void requireOnePerToken(String key, int count) {
        if (count < tokens.size()) {
            throw new IllegalArgumentException(
                    "tokenizer.ggml.%s has %,d entries for %,d tokens. Convert the model again."
                            .formatted(key, count, tokens.size()));
        }
    }
}
