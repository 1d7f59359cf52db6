package dev.lungo.springai.boot;

/** A model could not be set up from its properties. The message is all that a user needs. */
final class SetUpException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String prefix;

    SetUpException(String prefix, RuntimeException cause) {
        super("Lungo cannot set up the model of %s: %s".formatted(prefix, cause.getMessage()), cause);
        this.prefix = prefix;
    }

    String prefix() {
        return prefix;
    }
}
