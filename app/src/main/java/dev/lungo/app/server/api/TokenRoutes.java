package dev.lungo.app.server.api;

import dev.lungo.GenerationOptions;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Served;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** {@code /tokenize} and {@code /detokenize}, in vLLM's words and in llama.cpp's. */
public final class TokenRoutes {
    private static final int MAX_TEXT_BYTES = 16 << 20;

    private TokenRoutes() {}

    public static JsonObject tokenize(Fields request, Served model) {
        int[] tokens = request.get("messages").isPresent() ? chat(request, model) : text(request, model);
        return new JsonObject()
                .put("tokens", tokens)
                .put("count", tokens.length)
                .put("max_model_len", model.contextLength());
    }

    public static JsonObject detokenize(Fields request, Served model) {
        int[] tokens = request.require("tokens").tokens();
        request.refuseOthers();
        requireShortText(Arrays.stream(tokens), model);
        String text = model.detokenize(tokens);
        return new JsonObject().put("prompt", text).put("content", text);
    }

    /** A few bytes of ids can stand for a long text. */
    static void requireShortText(IntStream tokens, Served model) {
        if (tokens.mapToLong(token -> model.bytes(token).length).sum() > MAX_TEXT_BYTES) {
            throw new ApiException(
                    400,
                    null,
                    "The tokens stand for more than the %d MB of text allowed.".formatted(MAX_TEXT_BYTES >> 20));
        }
    }

    private static int[] chat(Fields request, Served model) {
        GenerationOptions.Builder builder = GenerationOptions.builder();
        List<?> messages = Messages.read(request.require("messages"));
        Tools.read(request, builder);
        Map<Object, Object> templateArguments = ChatRoute.templateArguments(request, builder, model);
        request.allowOnly("add_generation_prompt", true);
        request.allowOnly("add_special_tokens", false);
        request.refuseOthers();
        return model.chat(messages, templateArguments, builder.build()).tokens();
    }

    /** Each spelling keeps its own server's default for special tokens. */
    private static int[] text(Fields request, Served model) {
        Optional<Value> content = request.get("content");
        String text = content.orElseGet(() -> request.require("prompt")).string();
        boolean addsSpecial = request.either("add_special_tokens", "add_special")
                .map(Value::bool)
                .orElse(content.isEmpty());
        request.allowOnly("parse_special", true);
        request.refuseOthers();
        return model.tokenize(text, addsSpecial);
    }
}
