package dev.lungo.tooling;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.Failures;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.ModelText;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.hub.Need;
import dev.lungo.text.Json;
import dev.lungo.text.chat.Chat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** A model's tokenizer and template, without its weights. */
public final class Texts {
    private final ModelText text;

    private Texts(ModelText text) {
        this.text = text;
    }

    public static Texts open(String model, LoadOptions options) {
        return Failures.translate(() -> {
            try (Checkpoint checkpoint = LoadedModel.open(model, Need.TOKENIZER, options)) {
                return new Texts(new ModelText(checkpoint, options));
            }
        });
    }

    /** Control tokens that the text spells are read as such. */
    public int[] tokenize(String input, boolean addSpecialTokens) {
        return text.encode(input, addSpecialTokens);
    }

    /** Exactly what the template gives for a JSON file of {@code messages}, {@code tools} and {@code chat_template_kwargs}. */
    public String render(Path chatFile) {
        return Failures.translate(
                () -> text.template().render(Chat.fromJson(json(chatFile))).text());
    }

    /** The ids that the model would be given to answer that chat: what its messages spell stays ordinary text. */
    public int[] tokenizeChat(Path chatFile) {
        return Failures.translate(
                () -> text.tokenizer().encode(text.template().renderForGeneration(Chat.fromJson(json(chatFile)))));
    }

    /** Reads a JSON list of token ids. */
    public static int[] readIds(Path file) {
        if (Failures.translate(() -> json(file)) instanceof List<?> ids
                && ids.stream().allMatch(id -> id instanceof Long number && number == number.intValue())) {
            return ids.stream().mapToInt(id -> ((Long) id).intValue()).toArray();
        }
        throw new LungoException(file + " should hold a JSON list of token ids, such as [1, 504, 28].");
    }

    private static Object json(Path file) {
        try {
            return Objects.requireNonNullElse(Json.read(file), "null");
        } catch (IOException e) {
            throw new LungoException("Cannot read %s: %s".formatted(file, e), e);
        }
    }
}
