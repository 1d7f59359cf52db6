package dev.lungo.engine;

import static java.util.Objects.requireNonNull;

import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.Tool;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.SamplingDefaults;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import dev.lungo.text.chat.Chat;
import dev.lungo.text.chat.ChatTemplate;
import dev.lungo.text.constraint.Grammar;
import dev.lungo.text.constraint.Term;
import dev.lungo.text.constraint.TokenIndex;
import dev.lungo.text.constraint.TokenMasks;
import dev.lungo.text.reply.Dialect;
import dev.lungo.text.reply.ReplyForm;
import dev.lungo.text.reply.Wishes;
import dev.lungo.text.stream.StopStrings;
import dev.lungo.text.tokenizer.Tokenizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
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

    private volatile @Nullable Dialect dialect;
    private @Nullable TokenIndex tokenIndex;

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

    /** The prompt for the assistant's next turn, with the options' tools and constraint. */
    public Prompt chat(List<?> messages, Map<?, ?> templateArguments, GenerationOptions options) {
        Map<String, Object> json =
                new HashMap<>(Map.of("messages", messages, "chat_template_kwargs", templateArguments));
        Map<String, Object> callable = new LinkedHashMap<>();
        for (Tool tool : options.tools()) {
            if (options.requiredTool().orElse(tool.name()).equals(tool.name())) {
                callable.put(tool.name(), ChatJson.parameters(tool));
            }
        }
        if (!options.tools().isEmpty()) {
            json.put("tools", options.tools().stream().map(ChatJson::tool).toList());
        }
        Wishes wishes = new Wishes(
                callable,
                switch (options.toolChoice()) {
                    case AUTO -> Wishes.Calls.ALLOWED;
                    case NONE -> Wishes.Calls.FORBIDDEN;
                    case REQUIRED -> Wishes.Calls.REQUIRED;
                },
                options.parallelToolCalls() && options.requiredTool().isEmpty(),
                answer(options),
                options.reasoning());
        Dialect.Turn turn = Failures.translate(() -> dialect().turn(Chat.fromJson(json), wishes));
        Prompt prompt = prompt(tokenize(() -> tokenizer.encode(turn.prompt())), turn.form(), options, false);
        return messages.getLast() instanceof Map<?, ?> last && "tool".equals(last.get("role"))
                ? prompt.followingTool()
                : prompt;
    }

    public Prompt completion(int[] tokens, GenerationOptions options) {
        if (!options.tools().isEmpty()) {
            throw new LungoException("Tools need a chat: a plain completion has no place for them.");
        }
        return prompt(tokens, ReplyForm.plain(answer(options)), options, true);
    }

    /** Builds now what the first constrained reply would have to wait for. */
    public void prepareForConstraints() {
        var _ = tokenIndex();
    }

    public boolean templateMentions(String word) {
        return templateSource != null && templateSource.contains(word);
    }

    public OptionalDouble declaredTemperature() {
        Float declared = samplingDefaults.temperature();
        return declared == null ? OptionalDouble.empty() : OptionalDouble.of(declared);
    }

    /** The template alone decides whether a prompt starts with BOS. */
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

    public Tokenizer tokenizer() {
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

    private Prompt prompt(int[] tokens, ReplyForm form, GenerationOptions options, boolean continuesText) {
        StopStrings stops = new StopStrings(options.stops());
        Set<Integer> markers = new HashSet<>();
        for (String marker : form.markers()) {
            markers.add(tokenizer.idOf(marker));
        }
        markers.removeIf(id -> !tokenizer.isSpecial(id));
        if (!form.isConstrained()) {
            return new Prompt(tokens, form, markers, null, stops, continuesText, false);
        }
        try (Span _ = Profiler.global().operation("compile constraint")) {
            Grammar grammar = new Grammar();
            Term reply = Failures.translate(() -> form.compile(grammar));
            Term start = !continuesText && tokenizer.dropsLeadingSpace() ? grammar.fork(" ", reply, reply) : reply;
            TokenMasks masks = new TokenMasks(tokenIndex(), grammar, start, endTokens, markers);
            return new Prompt(tokens, form, markers, masks, stops, continuesText, false);
        }
    }

    private static @Nullable Function<Grammar, Term> answer(GenerationOptions options) {
        return options.constraint().orElse(null) instanceof GrammarSource own ? own.compiler() : null;
    }

    private Dialect dialect() {
        Dialect known = dialect;
        if (known == null) {
            known = new Dialect(template(), requireNonNull(templateSource));
            dialect = known;
        }
        return known;
    }

    private synchronized TokenIndex tokenIndex() {
        if (tokenIndex == null) {
            tokenIndex = new TokenIndex(tokenizer);
        }
        return tokenIndex;
    }
}
