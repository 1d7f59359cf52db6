package dev.lungo;

/** A prompt does not fit in the model's context. It is never cut to fit. */
public final class ContextLengthException extends LungoException {
    private static final long serialVersionUID = 1;

    public ContextLengthException(String message) {
        super(message);
    }
}
