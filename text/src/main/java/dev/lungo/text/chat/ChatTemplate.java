package dev.lungo.text.chat;

import dev.lungo.text.PromptText;
import dev.lungo.text.template.Template;
import dev.lungo.text.template.TemplateException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A model's chat template with its special tokens. Immutable and thread-safe. */
public final class ChatTemplate {
    /** Templates build control tokens from these, as in {@code '<|' + role + '|>'}. Any other role stays text. */
    private static final Set<String> KNOWN_ROLES =
            Set.of("system", "developer", "user", "assistant", "tool", "function", "ipython", "observation", "model");

    private static final List<String> REASONING_FIELDS = List.of("reasoning_content", "thinking", "reasoning");

    /** The last second of the year 9999. */
    private static final long MAX_EPOCH_SECOND = 253_402_300_799L;

    private final Template template;
    private final Map<String, String> specialTokens;
    private final Clock clock;

    private ChatTemplate(Template template, Map<String, String> specialTokens, Clock clock) {
        this.template = template;
        this.specialTokens = specialTokens;
        this.clock = clock;
    }

    /**
     * @param specialTokens the text of {@code bos_token}, {@code eos_token} and the like, by name
     * @throws TemplateException if the source is not a template
     */
    public static ChatTemplate parse(String source, Map<String, String> specialTokens) {
        return new ChatTemplate(
                Template.parse(source), Map.copyOf(specialTokens), defaultClock(System.getenv("SOURCE_DATE_EPOCH")));
    }

    static Clock defaultClock(@Nullable String sourceDateEpoch) {
        if (sourceDateEpoch == null || sourceDateEpoch.isEmpty()) {
            return Clock.system(ZoneId.systemDefault());
        } else if (!sourceDateEpoch.matches("[0-9]{1,12}") || Long.parseLong(sourceDateEpoch) > MAX_EPOCH_SECOND) {
            throw new IllegalArgumentException("SOURCE_DATE_EPOCH must be a number of seconds since 1970, but is \""
                    + sourceDateEpoch + "\". Correct or unset it.");
        }
        return Clock.fixed(Instant.ofEpochSecond(Long.parseLong(sourceDateEpoch)), ZoneOffset.UTC);
    }

    /** This template with another clock for {@code strftime_now}. */
    public ChatTemplate withClock(Clock other) {
        return new ChatTemplate(template, specialTokens, other);
    }

    /**
     * Exactly what {@code apply_chat_template} of {@code transformers} gives.
     *
     * @throws TemplateException if the template refuses the chat, fails on it or passes a limit
     */
    public PromptText render(Chat chat) {
        List<Object> messages = new ArrayList<>(chat.messages().size());
        for (Map<String, @Nullable Object> message : chat.messages()) {
            messages.add(prepare(message));
        }
        Map<String, @Nullable Object> variables = new HashMap<>();
        for (Map.Entry<String, String> token : specialTokens.entrySet()) {
            variables.put(token.getKey(), new Template.Trusted(token.getValue()));
        }
        variables.put("documents", null);
        variables.putAll(chat.arguments());
        variables.put("messages", messages);
        variables.put("tools", chat.tools());
        variables.put("add_generation_prompt", chat.addGenerationPrompt());
        return template.render(variables, clock);
    }

    /**
     * As {@link #render}, but system and developer messages become one leading system message where the template would
     * refuse or lose some of them, or does not know the role {@code developer}.
     */
    public PromptText renderForGeneration(Chat chat) {
        Instructions instructions = new Instructions(chat);
        return render(instructions.arePlain() || !needsMerging(instructions) ? chat : instructions.merged());
    }

    private boolean needsMerging(Instructions instructions) {
        if (instructions.hasDeveloper() && !template.hasStringConstant("developer")) {
            return true;
        }
        try {
            return !instructions.allAppearIn(render(instructions.marked()).text());
        } catch (TemplateException e) {
            // If the error has another cause, the real rendering raises it again.
            return instructions.areSeveralOrDeveloper();
        }
    }

    /** As {@code transformers} does, drops null fields and offers reasoning under both names that templates read. */
    private static Map<String, Object> prepare(Map<String, @Nullable Object> message) {
        Object reasoning = null;
        for (String field : REASONING_FIELDS) {
            reasoning = reasoning == null ? message.get(field) : reasoning;
        }
        Map<String, Object> prepared = new LinkedHashMap<>();
        if (reasoning != null) {
            prepared.put("thinking", reasoning);
        }
        for (Map.Entry<String, @Nullable Object> field : message.entrySet()) {
            Object value = field.getValue();
            if (value != null) {
                prepared.put(field.getKey(), value);
            }
        }
        if (reasoning != null) {
            prepared.put("reasoning_content", reasoning);
        }
        if (message.get("role") instanceof String role && KNOWN_ROLES.contains(role)) {
            prepared.put("role", new Template.Trusted(role));
        }
        return prepared;
    }
}
