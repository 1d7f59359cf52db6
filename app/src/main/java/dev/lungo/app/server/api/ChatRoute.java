package dev.lungo.app.server.api;

import dev.lungo.GenerationOptions;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Served;
import dev.lungo.tooling.stream.Delta;
import dev.lungo.tooling.stream.Extras;
import dev.lungo.tooling.stream.TokenScore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code /v1/chat/completions}. */
public final class ChatRoute implements ChoiceForm {
    private final TokenNames names;
    private final boolean scored;

    private ChatRoute(Served model, boolean scored) {
        names = new TokenNames(model);
        this.scored = scored;
    }

    public static Order read(Fields request, Served model, String caller) {
        GenerationOptions.Builder builder = GenerationOptions.builder();
        List<?> messages = Messages.read(request.require("messages"));
        Tools.read(request, builder);
        Map<Object, Object> templateArguments = templateArguments(request, builder, model);
        request.either("max_completion_tokens", "max_tokens")
                .ifPresent(tokens -> builder.maxTokens(tokens.within(1, Integer.MAX_VALUE)));
        request.allowOnly("modalities", List.of("text"));
        boolean scored = request.isTrue("logprobs");
        int likeliest = request.get("top_logprobs")
                .map(count -> count.within(0, Settings.MAX_LIKELIEST))
                .orElse(0);
        if (likeliest > 0 && !scored) {
            throw request.require("top_logprobs").invalid("needs logprobs to be true");
        }
        Settings settings = Settings.read(request, builder, model, caller);
        request.refuseOthers();
        return new Order(
                List.of(model.chat(messages, templateArguments, settings.options())),
                settings,
                new Extras(scored ? likeliest : Extras.UNSCORED, false, false, settings.ignoresEnd()),
                new ChatRoute(model, scored));
    }

    static Map<Object, Object> templateArguments(Fields request, GenerationOptions.Builder builder, Served model) {
        Map<Object, Object> arguments = new LinkedHashMap<>();
        request.get("chat_template_kwargs").ifPresent(given -> arguments.putAll(given.map()));
        request.get("reasoning_effort").ifPresent(effort -> {
            if (effort.string().equals("none")) {
                builder.reasoning(false);
            } else if (model.templateMentions("reasoning_effort")) {
                arguments.put("reasoning_effort", effort.string());
            } else {
                throw effort.unsupported("can only be none for this model, which has no levels of effort");
            }
        });
        return arguments;
    }

    @Override
    public String idPrefix() {
        return "chatcmpl-";
    }

    @Override
    public String objectName(boolean streamed) {
        return streamed ? "chat.completion.chunk" : "chat.completion";
    }

    @Override
    public JsonObject whole(Piece piece) {
        Delta delta = piece.delta();
        JsonObject message = new JsonObject()
                .put("role", "assistant")
                .put("content", delta.text().isEmpty() && !delta.calls().isEmpty() ? null : delta.text())
                .put("refusal", null);
        if (!delta.reasoning().isEmpty()) {
            message.put("reasoning_content", delta.reasoning());
        }
        if (!delta.calls().isEmpty()) {
            message.put(
                    "tool_calls",
                    delta.calls().stream()
                            .map(call -> call(new JsonObject(), call))
                            .toList());
        }
        return choice(piece, "message", message, scored ? scores(delta) : null, piece.reasonName());
    }

    @Override
    public List<JsonObject> streamed(Piece piece) {
        List<JsonObject> choices = new ArrayList<>();
        if (piece.isFirst()) {
            choices.add(choice(
                    piece, "delta", new JsonObject().put("role", "assistant").put("content", ""), null, null));
        }
        Delta delta = piece.delta();
        if (!delta.showsNothing()) {
            choices.add(choice(piece, "delta", delta(delta), scored ? scores(delta) : null, null));
        }
        if (piece.reason() != null) {
            choices.add(choice(piece, "delta", new JsonObject(), null, piece.reasonName()));
        }
        return choices;
    }

    private static JsonObject delta(Delta delta) {
        JsonObject json = new JsonObject();
        if (!delta.reasoning().isEmpty()) {
            json.put("reasoning_content", delta.reasoning());
        }
        if (!delta.text().isEmpty()) {
            json.put("content", delta.text());
        }
        if (!delta.calls().isEmpty()) {
            json.put(
                    "tool_calls",
                    delta.calls().stream()
                            .map(call -> call(new JsonObject().put("index", call.index()), call))
                            .toList());
        }
        return json;
    }

    private static JsonObject call(JsonObject json, Delta.Call call) {
        JsonObject function = new JsonObject();
        if (call.id() != null) {
            json.put("id", "call_" + call.id()).put("type", "function");
            function.put("name", call.name());
        }
        return json.put("function", function.put("arguments", call.arguments()));
    }

    private static JsonObject choice(
            Piece piece, String name, JsonObject content, @Nullable JsonObject scores, @Nullable String reason) {
        return new JsonObject()
                .put("index", piece.index())
                .put(name, content)
                .put("logprobs", scores)
                .put("finish_reason", reason);
    }

    private JsonObject scores(Delta delta) {
        List<JsonObject> tokens = delta.scores().stream()
                .map(score -> score(score)
                        .put(
                                "top_logprobs",
                                score.likeliest().stream().map(this::score).toList()))
                .toList();
        return new JsonObject().put("content", tokens).put("refusal", null);
    }

    private JsonObject score(TokenScore score) {
        return new JsonObject()
                .put("token", names.of(score.token()))
                .put("logprob", TokenNames.finite(score))
                .put("bytes", names.bytes(score.token()));
    }
}
