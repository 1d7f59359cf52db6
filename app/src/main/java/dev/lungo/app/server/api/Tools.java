package dev.lungo.app.server.api;

import dev.lungo.GenerationOptions;
import dev.lungo.Tool;
import dev.lungo.ToolChoice;
import dev.lungo.tooling.JsonText;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads a chat's tools, and which of them may be called. */
final class Tools {
    private Tools() {}

    static void read(Fields request, GenerationOptions.Builder builder) {
        request.use("tools", tools -> tools.list().forEach(tool -> tool.use(_ -> builder.tool(tool(tool.fields())))));
        request.use("parallel_tool_calls", allowed -> builder.parallelToolCalls(allowed.bool()));
        request.use("tool_choice", choice -> {
            switch (choice.json()) {
                case String word
                when word.matches("auto|none|required") ->
                    builder.toolChoice(ToolChoice.valueOf(word.toUpperCase(Locale.ROOT)));
                case Map<?, ?> _ ->
                    builder.requiredTool(
                            function(choice.fields()).require("name").string());
                case null, default ->
                    throw choice.invalid("must be auto, none, required, or an object that names a function");
            }
            var _ = builder.build();
        });
    }

    private static Tool tool(Fields tool) {
        Fields function = function(tool);
        String name = function.require("name").string();
        String description = function.get("description").map(Value::string).orElse("");
        Optional<String> parameters = function.get("parameters").map(schema -> JsonText.write(schema.map()));
        // Arguments are always held to their schema.
        function.get("strict").ifPresent(Value::bool);
        function.refuseOthers();
        return parameters.map(schema -> Tool.of(name, description, schema)).orElseGet(() -> Tool.of(name, description));
    }

    static Fields function(Fields holder) {
        holder.allowOnly("type", "function");
        return holder.require("function").fields();
    }
}
