package dev.lungo.tooling;

import dev.lungo.engine.Checkpoints;
import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.Failures;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.ModelText;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.hub.Need;
import dev.lungo.text.Json;
import dev.lungo.text.TextBytes;
import dev.lungo.text.chat.Chat;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A model's tokenizer and template, without its weights. */
public final class Texts {
    private final ModelText text;

    private Texts(ModelText text) {
        this.text = text;
    }

    public static Texts open(String model, LoadOptions options) {
        return Failures.translate(() -> {
            try (Checkpoint checkpoint = Checkpoints.open(model, Need.TOKENIZER, options)) {
                return new Texts(new ModelText(checkpoint, options));
            }
        });
    }

    /** Control tokens that the text spells are read as such. */
    public int[] tokenize(String input, boolean addSpecialTokens) {
        return text.encode(input, addSpecialTokens);
    }

    /**
     * Exactly what the template gives for a JSON object of {@code messages}, {@code tools} and {@code chat_template_kwargs}.
     *
     * @param source names the JSON in errors
     */
    public String render(byte[] json, String source) {
        return Failures.translate(
                () -> text.template().render(chat(json, source)).text());
    }

    /** The ids that the model would be given to answer that chat: what its messages spell stays ordinary text. */
    public int[] tokenizeChat(byte[] json, String source) {
        return Failures.translate(() -> text.chatPrompt(chat(json, source)));
    }

    /** See {@link TextBytes#decode}. */
    public static String decode(byte[] bytes, String source) {
        return Failures.translate(() -> TextBytes.decode(bytes, source));
    }

    /** See {@link TextBytes#decodeExactly}. */
    public static String decodeExactly(byte[] bytes, String source) {
        return Failures.translate(() -> TextBytes.decodeExactly(bytes, source));
    }

    public static int[] parseIds(byte[] json, String source) {
        String expected = source + " should hold a JSON list of token ids, such as [1, 504, 28]";
        if (!(Failures.translate(() -> Objects.requireNonNullElse(Json.parse(json, source), "null"))
                instanceof List<?> items)) {
            throw new LungoException(expected + ".");
        }
        int[] ids = new int[items.size()];
        for (int i = 0; i < ids.length; i++) {
            Object item = items.get(i);
            if (!(item instanceof Long id) || id != id.intValue()) {
                String found = switch (item) {
                    case String _ -> "text in quotes";
                    case List<?> _, Map<?, ?> _ -> "a list or an object";
                    case null, default -> String.valueOf(item);
                };
                throw new LungoException("%s, but item %d is %s.".formatted(expected, i, found));
            }
            ids[i] = id.intValue();
        }
        return ids;
    }

    private static Chat chat(byte[] json, String source) {
        return Chat.fromJson(Json.parse(json, source));
    }
}
