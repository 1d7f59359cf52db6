package dev.lungo.app.server.api;

import dev.lungo.tooling.JsonText;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** An object in a request. A null member counts as absent, and one that nobody asked for can be refused. */
public final class Fields {
    private final String prefix;
    private final Map<?, ?> members;
    private final Set<String> asked = new HashSet<>();

    Fields(String prefix, Map<?, ?> members) {
        this.prefix = prefix;
        this.members = members;
    }

    public static Fields parse(byte[] body) {
        if (JsonText.parse(body, "The body") instanceof Map<?, ?> members) {
            return new Fields("", members);
        }
        throw new ApiException(400, null, "The body must be a JSON object.");
    }

    public Optional<Value> get(String name) {
        asked.add(name);
        return Optional.ofNullable(members.get(name)).map(json -> new Value(prefix + name, json));
    }

    /** The first of two names for one thing. */
    public Optional<Value> either(String name, String otherName) {
        Optional<Value> other = get(otherName);
        return get(name).or(() -> other);
    }

    public Value require(String name) {
        return get(name)
                .orElseThrow(() -> new ApiException(
                        400, "missing_required_parameter", prefix + name, prefix + name + " is required."));
    }

    public boolean isTrue(String name) {
        return get(name).map(Value::bool).orElse(false);
    }

    public void use(String name, Consumer<Value> builder) {
        get(name).ifPresent(value -> value.use(builder));
    }

    /** For a parameter that can be honoured only where it asks for what happens anyway. */
    public void allowOnly(String name, Object... values) {
        get(name).ifPresent(value -> {
            Object given = value.json() instanceof Number number ? (Object) number.doubleValue() : value.json();
            if (!Arrays.asList(values).contains(given)) {
                throw value.unsupported("is supported only as " + JsonText.write(values[0]));
            }
        });
    }

    public void refuseOthers() {
        members.forEach((name, value) -> {
            if (value != null && !asked.contains(name)) {
                String quoted = ApiException.quote(prefix + name);
                throw new ApiException(
                        400,
                        "unsupported_parameter",
                        quoted.substring(1, quoted.length() - 1),
                        "The parameter %s is not supported. Leave it out.".formatted(quoted));
            }
        });
    }
}
