package dev.lungo.engine;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.Message;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.SamplingDefaults;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.text.chat.Chat;
import dev.lungo.text.chat.ChatTemplate;
import dev.lungo.text.tokenizer.Tokenizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Everything about a model that concerns text: its tokenizer, its template, and how its replies are sampled and end. */
public final class ModelText {
    private final Tokenizer tokenizer;
    private final @Nullable String templateSource;
    private final Map<String, String> specialTokens;
    private final Set<Integer> endTokens;
    private final SamplingDefaults samplingDefaults;
    /** Parsed on first use, so that a model whose template is broken can still complete and score text. */
    private volatile @Nullable ChatTemplate template;

    public ModelText(Checkpoint checkpoint, LoadOptions options) {
        tokenizer = checkpoint.tokenizer();
        templateSource = options.chatTemplate().orElseGet(checkpoint::chatTemplate);
        specialTokens = checkpoint.specialTokens();
        endTokens = checkpoint.endTokens(tokenizer);
        samplingDefaults = checkpoint.samplingDefaults();
    }

    public int[] encode(String text, boolean addSpecialTokens) {
        return tokenize(() -> tokenizer.encode(text, addSpecialTokens));
    }

    /** The template alone decides whether a prompt starts with BOS. */
    public int[] chatPrompt(List<Message> messages) {
        Object json = Map.of("messages", messages.stream().map(ModelText::turn).toList());
        return chatPrompt(Failures.translate(() -> Chat.fromJson(json)));
    }

    public int[] chatPrompt(Chat chat) {
        return tokenize(() -> tokenizer.encode(template().renderForGeneration(chat)));
    }

    public ChatTemplate template() {
        if (templateSource == null) {
            throw new LungoException(
                    "This model has no chat template. Give it one (--chat-template), or let it continue plain text (--raw, or Model.complete).");
        }
        ChatTemplate parsed = template;
        if (parsed == null) {
            parsed = ChatTemplate.parse(templateSource, specialTokens);
            template = parsed;
        }
        return parsed;
    }

    Tokenizer tokenizer() {
        return tokenizer;
    }

    Set<Integer> endTokens() {
        return endTokens;
    }

    SamplingDefaults samplingDefaults() {
        return samplingDefaults;
    }

    private static int[] tokenize(Supplier<int[]> work) {
        try (Span span = Profiler.global().operation("tokenize")) {
            int[] tokens = Failures.translate(work);
            span.put("tokens", tokens.length);
            return tokens;
        }
    }

    /** Ordered, because some templates print a message as JSON. */
    private static Map<String, String> turn(Message message) {
        Map<String, String> turn = new LinkedHashMap<>();
        turn.put("role", message.role());
        turn.put("content", message.text());
        return turn;
    }
}
