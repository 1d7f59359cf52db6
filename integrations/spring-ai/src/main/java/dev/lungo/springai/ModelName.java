package dev.lungo.springai;

import org.jspecify.annotations.Nullable;

/** What a wrapped model is called in options, responses and observations. */
final class ModelName {
    static final String PROVIDER = "lungo";
    static final String DEFAULT = "lungo";

    private ModelName() {}

    static String checked(String name) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("A model's name cannot be blank.");
        }
        return name;
    }

    static void requireSame(@Nullable String requested, String name) {
        if (requested != null && !requested.equals(name)) {
            throw new IllegalArgumentException(
                    "The options ask for the model '%s', but this one is '%s'. Leave the option out, or load that model too."
                            .formatted(requested, name));
        }
    }
}
