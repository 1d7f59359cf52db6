package dev.lungo.text.tokenizer;

import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Builds the stages around the model from their descriptions in {@code tokenizer.json}. */
final class JsonStages {
    private static final int MAX_STEPS = 16;
    private static final int MAX_INSERTED_LENGTH = 16;

    private JsonStages() {}

    static Normalizer normalizer(Section root) {
        List<Normalizer> normalizers = new ArrayList<>();
        for (Section step : steps(root, "normalizer", "normalizers")) {
            normalizers.add(
                    switch (step.type()) {
                        case "NFC", "NFD", "NFKC", "NFKD" ->
                            Normalizer.unicode(java.text.Normalizer.Form.valueOf(step.type()));
                        case "Prepend" -> Normalizer.prepend(inserted(step, "prepend"));
                        case "Replace" -> Normalizer.replace(pattern(step), inserted(step, "content"));
                        case "Lowercase" -> (text, atStart) -> Normalizer.lowercase(text);
                        case "StripAccents" -> Normalizer.dropping(Characters::isMark);
                        case "Strip" -> Normalizer.strip(step.flag("strip_left", true), step.flag("strip_right", true));
                        case "BertNormalizer" -> bertNormalizer(step);
                        case "Precompiled" -> precompiled(step);
                        default -> throw step.unsupportedType();
                    });
        }
        return Normalizer.sequence(normalizers);
    }

    private static Normalizer bertNormalizer(Section step) {
        boolean lowercases = step.flag("lowercase", true);
        return new BertNormalizer(
                step.flag("clean_text", true),
                step.flag("handle_chinese_chars", true),
                step.flag("strip_accents", lowercases),
                lowercases);
    }

    /** The normaliser without any step but SentencePiece's own. */
    static Normalizer precompiledOnly(Section root) {
        return Normalizer.sequence(steps(root, "normalizer", "normalizers").stream()
                .filter(step -> step.type().equals("Precompiled"))
                .limit(1)
                .map(JsonStages::precompiled)
                .toList());
    }

    private static Normalizer precompiled(Section step) {
        byte[] charsMap;
        try {
            charsMap = Base64.getDecoder().decode(step.string("precompiled_charsmap"));
        } catch (IllegalArgumentException e) {
            throw step.malformed("precompiled_charsmap", "a string in Base64");
        }
        return new PrecompiledNormalizer(charsMap);
    }

    static PreTokenizer preTokenizer(Section root) {
        PreTokenizer chain = PreTokenizer.NONE;
        Set<String> seen = new HashSet<>();
        for (Section step : steps(root, "pre_tokenizer", "pretokenizers")) {
            boolean lengthensText =
                    step.type().equals("ByteLevel") || step.type().equals("Metaspace");
            if (!seen.add(step.type()) && lengthensText) {
                throw step.unsupported("a second " + step.type());
            }
            chain = chain.then(preTokenizerStep(step));
        }
        return chain;
    }

    private static PreTokenizer preTokenizerStep(Section step) {
        return switch (step.type()) {
            case "Split" -> new Split(pattern(step), behavior(step), step.flag("invert", false));
            case "Digits" -> Split.isolating(step.flag("individual_digits", false) ? "\\p{N}" : "\\p{N}+");
            case "Punctuation" -> new Split(TextPattern.regex("[\\p{P}$+<=>^`|~]"), behavior(step), false);
            case "WhitespaceSplit" -> CharacterSplit.AT_WHITE_SPACE;
            case "Whitespace" -> CharacterSplit.AT_WORD_EDGES;
            case "BertPreTokenizer" -> CharacterSplit.AT_PUNCTUATION;
            case "ByteLevel" -> {
                PreTokenizer prefix = step.flag("add_prefix_space", true)
                        ? new PreTokenizer.Metaspace(" ", PreTokenizer.Prefix.ALWAYS)
                        : PreTokenizer.NONE;
                PreTokenizer words = step.flag("use_regex", true) ? prefix.then(Split.isolating(Split.GPT2)) : prefix;
                yield words.then(new PreTokenizer.Bytes());
            }
            case "Metaspace" -> {
                var marked = new PreTokenizer.Metaspace(metaspace(step), prefix(step));
                yield step.flag("split", true) ? marked.splitting() : marked;
            }
            default -> throw step.unsupportedType();
        };
    }

    static PostProcessor postProcessor(Section root, int vocabularySize) {
        return new JsonFrames(vocabularySize).read(steps(root, "post_processor", "processors"));
    }

    /** @param unlearned the added tokens that the model's own vocabulary lacks */
    static Decoder decoder(Section root, BitSet unlearned) {
        List<Section> steps = steps(root, "decoder", "decoders");
        if (steps.isEmpty()) {
            return undoing(root, unlearned);
        }
        if (steps.size() == 1 && steps.getFirst().type().equals("ByteLevel")) {
            return new Decoder(ByteAlphabet::decode, unlearned, false);
        }
        if (steps.size() == 1 && steps.getFirst().type().equals("WordPiece")) {
            Section step = steps.getFirst();
            return Decoder.wordPieces(step.string("prefix", WordPiece.CONTINUATION), step.flag("cleanup", true));
        }
        String space = " ";
        boolean byteFallback = false;
        boolean fused = false;
        boolean dropsSpace = false;
        for (Section step : steps) {
            boolean onWholeTokens = !fused && !byteFallback && space.equals(" ");
            boolean supported = switch (step.type()) {
                case "Replace" -> {
                    space = step.section("pattern").string("String", "");
                    yield onWholeTokens
                            && !space.isEmpty()
                            && step.string("content").equals(" ");
                }
                case "Metaspace" -> {
                    space = metaspace(step);
                    dropsSpace = prefix(step) != PreTokenizer.Prefix.NEVER;
                    yield onWholeTokens;
                }
                case "ByteFallback" -> {
                    byteFallback = true;
                    yield !fused;
                }
                case "Fuse" -> {
                    fused = true;
                    yield true;
                }
                case "Strip" -> {
                    boolean firstToDrop = !dropsSpace;
                    dropsSpace = true;
                    yield fused && firstToDrop && stripsOneLeadingSpace(step);
                }
                case "ByteLevel", "WordPiece" -> false;
                default -> throw step.unsupportedType();
            };
            if (!supported) {
                throw step.unsupported("a " + step.type() + " with these settings or in this place");
            }
        }
        return new Decoder(Decoder.pieces(space, byteFallback), new BitSet(), dropsSpace);
    }

    /** Without a decoder, the useful reading is the reverse of how the text was spelled. */
    private static Decoder undoing(Section root, BitSet unlearned) {
        Section model = root.section("model");
        if (model.type().equals("WordPiece")) {
            return Decoder.wordPieces(model.string("continuing_subword_prefix", WordPiece.CONTINUATION), false);
        }
        boolean byteFallback = model.flag("byte_fallback", false);
        return preTokenizer(root).writesBytes()
                ? new Decoder(ByteAlphabet::decode, unlearned, false)
                : new Decoder(Decoder.pieces(Characters.METASPACE, byteFallback), unlearned, false);
    }

    private static boolean stripsOneLeadingSpace(Section step) {
        return step.string("content").equals(" ")
                && Objects.equals(step.get("start"), 1L)
                && Objects.equals(step.get("stop"), 0L);
    }

    /** A stage's steps in order, with sequences flattened. */
    private static List<Section> steps(Section root, String stage, String sequenceKey) {
        List<Section> steps = new ArrayList<>();
        if (root.has(stage)) {
            flatten(root.section(stage), sequenceKey, steps);
        }
        if (steps.size() > MAX_STEPS) {
            throw root.section(stage).unsupported("more than " + MAX_STEPS + " steps");
        }
        return steps;
    }

    private static void flatten(Section step, String sequenceKey, List<Section> steps) {
        if (!step.type().equals("Sequence")) {
            steps.add(step);
            return;
        }
        for (Section inner : step.sections(sequenceKey)) {
            flatten(inner, sequenceKey, steps);
        }
    }

    private static TextPattern pattern(Section step) {
        Section pattern = step.section("pattern");
        return pattern.has("Regex")
                ? TextPattern.regex(pattern.string("Regex"))
                : TextPattern.literal(pattern.string("String"));
    }

    private static String inserted(Section step, String key) {
        if (step.string(key).length() > MAX_INSERTED_LENGTH) {
            throw step.malformed(key, "at most " + MAX_INSERTED_LENGTH + " characters");
        }
        return step.string(key);
    }

    private static String metaspace(Section step) {
        String space = step.string("replacement");
        if (space.codePointCount(0, space.length()) != 1) {
            throw step.malformed("replacement", "one character");
        }
        return space;
    }

    private static PreTokenizer.Prefix prefix(Section step) {
        String scheme = step.string("prepend_scheme", step.flag("add_prefix_space", true) ? "always" : "never");
        return switch (scheme) {
            case "always" -> PreTokenizer.Prefix.ALWAYS;
            case "first" -> PreTokenizer.Prefix.FIRST;
            case "never" -> PreTokenizer.Prefix.NEVER;
            default -> throw step.unsupported("the prepend_scheme " + Section.quote(scheme));
        };
    }

    private static Split.Behavior behavior(Section step) {
        String behavior = step.string("behavior", "Isolated");
        return switch (behavior) {
            case "Removed" -> Split.Behavior.REMOVED;
            case "Isolated" -> Split.Behavior.ISOLATED;
            case "MergedWithPrevious" -> Split.Behavior.MERGED_WITH_PREVIOUS;
            case "MergedWithNext" -> Split.Behavior.MERGED_WITH_NEXT;
            case "Contiguous" -> Split.Behavior.CONTIGUOUS;
            default -> throw step.unsupported("the behavior " + Section.quote(behavior));
        };
    }
}
