package dev.lungo.tooling;

import dev.lungo.LoadOptions;
import dev.lungo.engine.Checkpoints;
import dev.lungo.engine.Failures;
import dev.lungo.engine.ModelText;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.hub.Need;
import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;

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

    private static Chat chat(byte[] json, String source) {
        return Chat.fromJson(Json.parse(json, source));
    }
}
