package dev.lungo;

import java.util.List;
import java.util.Locale;

/** The option builders' refusals. */
final class Checks {
    private Checks() {}

    static int within(String name, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "%s must be from %d to %,d, not %d.".formatted(name, least, most, value));
        }
        return value;
    }

    static double within(String name, double value, double least, double most) {
        if (!(value >= least && value <= most)) {
            throw new IllegalArgumentException("%s must be from %s to %s, not %s.".formatted(name, least, most, value));
        }
        return value;
    }

    static String device(String value) {
        String lower = value.toLowerCase(Locale.ROOT);
        if (!lower.equals("cpu") && !lower.matches("cuda(:[0-9]{1,4})?")) {
            throw new IllegalArgumentException(
                    "device must be cpu, cuda, or cuda:N with a GPU's number from 0 to 9999, not '%s'."
                            .formatted(value));
        }
        return lower;
    }

    static String oneOf(String name, String value, String... allowed) {
        String lower = value.toLowerCase(Locale.ROOT);
        if (!List.of(allowed).contains(lower)) {
            throw new IllegalArgumentException(
                    "%s must be one of %s, not '%s'.".formatted(name, String.join(", ", allowed), value));
        }
        return lower;
    }
}
