package dev.lungo;

/** A model could not be fetched, loaded or run. The message names the cause and, where there is one, the remedy. */
public class LungoException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LungoException(String message) {
        super(message);
    }

    public LungoException(String message, Throwable cause) {
        super(message, cause);
    }
}
