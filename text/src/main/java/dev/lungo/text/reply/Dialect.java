package dev.lungo.text.reply;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.text.Json;
import dev.lungo.text.PromptText;
import dev.lungo.text.chat.Chat;
import dev.lungo.text.chat.ChatTemplate;
import dev.lungo.text.template.TemplateException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one model's template deals with tools and reasoning. Thread-safe. */
public final class Dialect {
    /** A prompt, and the form of the reply to it. */
    public record Turn(PromptText prompt, ReplyForm form) {}

    private static final String PROBE = "lungo_probe";
    private static final String PROBE_CHAT = """
            {"tools": [{"type": "function", "function": {"name": "lungo_probe", "description": "lungo_described",
               "parameters": {"type": "object", "properties": {"probe": {"type": "integer", "description": "A number."}}}}}],
             "messages": [{"role": "user", "content": "Go."},
               {"role": "assistant", "content": "", "tool_calls": [{"id": "abcdefghi", "type": "function",
                  "function": {"name": "lungo_probe", "arguments": {"probe": 1}}}]},
               {"role": "tool", "tool_call_id": "abcdefghi", "name": "lungo_probe", "content": "Done."}]}""";

    private final ChatTemplate template;
    private final @Nullable Thinking thinking;
    private final boolean harmony;
    // Found when first needed, since most chats have no tools.
    private boolean probed;
    private Optional<ToolSyntax> ownSyntax = Optional.empty();

    public Dialect(ChatTemplate template, String source) {
        this.template = template;
        thinking = Thinking.usedBy(source).orElse(null);
        harmony = HarmonyForm.isUsedBy(source);
    }

    /** @throws IllegalArgumentException if the template refuses the chat */
    public Turn turn(Chat chat, Wishes wishes) {
        Map<String, @Nullable Object> arguments = new LinkedHashMap<>(chat.arguments());
        if (!wishes.reasoning()) {
            arguments.put("enable_thinking", false);
        }
        boolean reasons = !Boolean.FALSE.equals(arguments.get("enable_thinking"));
        if (harmony && !reasons) {
            arguments.putIfAbsent("reasoning_effort", "low");
        }
        Chat asked = new Chat(chat.messages(), chat.tools(), arguments, true);
        if (harmony) {
            HarmonyForm form = new HarmonyForm(wishes, reasons);
            return new Turn(
                    template.renderForGeneration(ToolHistory.forHarmony(asked)).followedBy(form.promptEnd()), form);
        }
        ToolSyntax own = ToolHistory.isIn(asked) ? ownSyntax().orElse(null) : JsonCalls.TAGGED;
        PromptText prompt = own != null
                ? template.renderForGeneration(ToolHistory.forTemplate(asked, own))
                : renderWithGenericTools(asked, wishes);
        ToolSyntax syntax = Objects.requireNonNullElse(own, JsonCalls.TAGGED);
        List<String> strays = Thinking.GEMMA.equals(thinking) ? GemmaCalls.ALL_MARKERS : List.of();
        if (thinking == null || prompt.endsWithMarker(thinking.close())) {
            return new Turn(prompt, new InlineForm(null, false, syntax, strays, wishes));
        }
        boolean opened = prompt.endsWithMarker(thinking.open());
        if (!reasons) {
            // The template has no switch of its own, so the reasoning is closed before it begins.
            return new Turn(
                    prompt.followedBy(thinking.empty(opened)), new InlineForm(null, false, syntax, strays, wishes));
        }
        return new Turn(prompt, new InlineForm(thinking, opened, syntax, strays, wishes));
    }

    private PromptText renderWithGenericTools(Chat chat, Wishes wishes) {
        try {
            return template.renderForGeneration(GenericTools.describe(chat, wishes, "system"));
        } catch (TemplateException maybeNoSystemRole) {
            return template.renderForGeneration(GenericTools.describe(chat, wishes, "user"));
        }
    }

    private synchronized Optional<ToolSyntax> ownSyntax() {
        if (!probed) {
            ownSyntax = probe();
            probed = true;
        }
        return ownSyntax;
    }

    private Optional<ToolSyntax> probe() {
        try {
            String prompt = template.render(Chat.fromJson(Json.parse(PROBE_CHAT.getBytes(UTF_8), PROBE)))
                    .text();
            return prompt.contains("lungo_described") ? ToolSyntax.seenIn(prompt, PROBE) : Optional.empty();
        } catch (TemplateException noPlaceForTools) {
            return Optional.empty();
        }
    }
}
