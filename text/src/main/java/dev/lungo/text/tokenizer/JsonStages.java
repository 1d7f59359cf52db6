package dev.lungo.text.tokenizer;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Builds the stages around the model from their descriptions in {@code tokenizer.json}. */
final class JsonStages {
    private static final int MAX_STEPS = 16;
    private static final int MAX_INSERTED_LENGTH = 16;
    private static final int MAX_FRAME_IDS = 64;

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
                        default -> throw step.unsupportedType();
                    });
        }
        return Normalizer.sequence(normalizers);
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
            case "WhitespaceSplit" -> new Split(TextPattern.regex("\\s+"), Split.Behavior.REMOVED, false);
            case "ByteLevel" -> {
                PreTokenizer prefix = step.flag("add_prefix_space", true)
                        ? new PreTokenizer.Metaspace(" ", PreTokenizer.Prefix.ALWAYS)
                        : PreTokenizer.NONE;
                PreTokenizer words = step.flag("use_regex", true) ? prefix.then(Split.isolating(Split.GPT2)) : prefix;
                yield words.then(new PreTokenizer.Bytes());
            }
            case "Metaspace" -> {
                String space = metaspace(step);
                PreTokenizer marked = new PreTokenizer.Metaspace(space, prefix(step));
                yield step.flag("split", true)
                        ? marked.then(new Split(TextPattern.literal(space), Split.Behavior.MERGED_WITH_NEXT, false))
                        : marked;
            }
            default -> throw step.unsupportedType();
        };
    }

    static PostProcessor postProcessor(Section root, int vocabularySize) {
        PostProcessor frame = null;
        for (Section step : steps(root, "post_processor", "processors")) {
            switch (step.type()) {
                case "ByteLevel" -> {} // It changes only offsets.
                case "TemplateProcessing" -> {
                    if (frame != null) {
                        throw step.unsupported("a second template");
                    }
                    frame = template(step, vocabularySize);
                }
                default -> throw step.unsupportedType();
            }
        }
        return frame == null ? PostProcessor.NONE : frame;
    }

    private static PostProcessor template(Section step, int vocabularySize) {
        IntList before = new IntList();
        IntList after = new IntList();
        int texts = 0;
        for (Section piece : step.sections("single")) {
            if (piece.has("Sequence")) {
                texts++;
                continue;
            }
            Section token = step.section("special_tokens")
                    .section(piece.section("SpecialToken").string("id"));
            for (Object item : token.list("ids")) {
                if (!(item instanceof Long id) || id < 0 || id >= vocabularySize) {
                    throw token.malformed("ids", "ids from the vocabulary");
                }
                if (before.size() + after.size() == MAX_FRAME_IDS) {
                    throw step.unsupported("more than " + MAX_FRAME_IDS + " tokens");
                }
                (texts == 0 ? before : after).add(id.intValue());
            }
        }
        if (texts != 1) {
            throw step.malformed("single", "a template that holds the text once");
        }
        return new PostProcessor(before.toArray(), after.toArray());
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
                case "ByteLevel" -> false;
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
        boolean byteFallback = root.section("model").flag("byte_fallback", false);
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
