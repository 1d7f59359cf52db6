package dev.lungo.app.server.api;

import dev.lungo.Constraint;
import dev.lungo.GenerationOptions;
import dev.lungo.tooling.JsonText;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads OpenAI's {@code response_format}, and the two spellings that vLLM has for patterns and choices. */
final class Constraints {
    private final GenerationOptions.Builder builder;
    private @Nullable String taken;

    private Constraints(GenerationOptions.Builder builder) {
        this.builder = builder;
    }

    static void read(Fields request, GenerationOptions.Builder builder) {
        Constraints constraints = new Constraints(builder);
        request.get("response_format").ifPresent(format -> constraints.readFormat(format.fields()));
        constraints.readKinds(request, "guided_");
        request.get("structured_outputs").map(Value::fields).ifPresent(outputs -> {
            constraints.readKinds(outputs, "");
            if (outputs.isTrue("json_object")) {
                constraints.take(outputs.require("json_object"), _ -> Constraint.jsonObject());
            }
            outputs.refuseOthers();
        });
    }

    private void readFormat(Fields format) {
        Value type = format.require("type");
        switch (type.string()) {
            case "text" -> {}
            case "json_object" ->
                format.get("schema")
                        .ifPresentOrElse(
                                schema -> take(schema, Constraints::schema),
                                () -> take(type, _ -> Constraint.jsonObject()));
            case "json_schema" -> {
                Fields named = format.require("json_schema").fields();
                named.get("name").ifPresent(Value::string);
                named.get("description").ifPresent(Value::string);
                // A schema is always held to.
                named.get("strict").ifPresent(Value::bool);
                take(named.require("schema"), Constraints::schema);
                named.refuseOthers();
            }
            default -> throw type.unsupported("must be text, json_object or json_schema");
        }
        format.refuseOthers();
    }

    private void readKinds(Fields fields, String prefix) {
        fields.get(prefix + "json").ifPresent(schema -> take(schema, Constraints::schema));
        fields.get(prefix + "regex").ifPresent(pattern -> take(pattern, value -> Constraint.regex(value.string())));
        fields.get(prefix + "choice")
                .ifPresent(texts -> take(
                        texts,
                        value -> Constraint.choice(
                                value.list().stream().map(Value::string).toList())));
    }

    private static Constraint schema(Value schema) {
        return Constraint.jsonSchema(schema.json() instanceof String text ? text : JsonText.write(schema.json()));
    }

    private void take(Value value, Function<Value, Constraint> compiler) {
        if (taken != null) {
            throw value.invalid("cannot go with " + taken + ": a reply has one constraint");
        }
        taken = value.path();
        value.use(_ -> builder.constraint(compiler.apply(value)));
    }
}
