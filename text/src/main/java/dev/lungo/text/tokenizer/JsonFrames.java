package dev.lungo.text.tokenizer;

import dev.lungo.text.tokenizer.PostProcessor.Slot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the {@link PostProcessor} from its steps in {@code tokenizer.json}. */
record JsonFrames(int vocabularySize) {
    private static final int MAX_SLOTS = 128;
    private static final int MAX_SEGMENT = 255;

    PostProcessor read(List<Section> steps) {
        PostProcessor frame = null;
        for (Section step : steps) {
            if (step.type().equals("ByteLevel")) {
                continue; // It changes only offsets.
            }
            if (frame != null) {
                throw step.unsupported("a second template");
            }
            frame = switch (step.type()) {
                case "BertProcessing" -> PostProcessor.bert(named(step, "cls"), named(step, "sep"));
                case "RobertaProcessing" -> PostProcessor.roberta(named(step, "cls"), named(step, "sep"));
                case "TemplateProcessing" -> templates(step);
                default -> throw step.unsupportedType();
            };
        }
        return frame == null ? PostProcessor.NONE : frame;
    }

    private int[] named(Section step, String role) {
        List<?> tokenAndId = step.list(role);
        int id = tokenAndId.size() == 2 ? id(tokenAndId.get(1)) : -1;
        if (id < 0) {
            throw step.malformed(role, "a token and its id in the vocabulary");
        }
        return new int[] {id};
    }

    private int id(@Nullable Object value) {
        return value instanceof Long id && id >= 0 && id < vocabularySize ? id.intValue() : -1;
    }

    private PostProcessor templates(Section step) {
        List<Slot> single = template(step, "single");
        if (!texts(single).equals(List.of(PostProcessor.FIRST))) {
            throw step.malformed("single", "a template that holds the text once");
        }
        List<Slot> pair = step.list("pair").isEmpty() ? PostProcessor.NONE.pair() : template(step, "pair");
        if (!texts(pair).equals(List.of(PostProcessor.SECOND, PostProcessor.FIRST))) {
            throw step.malformed("pair", "a template that holds each text once");
        }
        return new PostProcessor(single, pair);
    }

    private static List<Integer> texts(List<Slot> slots) {
        return slots.stream()
                .map(Slot::content)
                .filter(content -> content < 0)
                .sorted()
                .toList();
    }

    private List<Slot> template(Section step, String key) {
        List<Slot> slots = new ArrayList<>();
        for (Section piece : step.sections(key)) {
            Section part = piece.section(piece.has("Sequence") ? "Sequence" : "SpecialToken");
            int segment = part.integer("type_id", 0, MAX_SEGMENT);
            if (piece.has("Sequence")) {
                slots.add(new Slot(
                        part.string("id", "A").equals("A") ? PostProcessor.FIRST : PostProcessor.SECOND, segment));
            } else {
                Section token = step.section("special_tokens").section(part.string("id"));
                for (Object item : token.list("ids")) {
                    if (id(item) < 0) {
                        throw token.malformed("ids", "ids from the vocabulary");
                    }
                    slots.add(new Slot(id(item), segment));
                }
            }
            if (slots.size() > MAX_SLOTS) {
                throw step.unsupported("more than " + MAX_SLOTS + " tokens");
            }
        }
        return slots;
    }
}
