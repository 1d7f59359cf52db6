package dev.lungo.models.hub;

/** A model could not be found or fetched. The message names the cause and the remedy, and never holds a token. */
public class HubException extends RuntimeException {
    private static final int MAX_QUOTED_CHARS = 200;

    public HubException(String message) {
        super(message);
    }

    public HubException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Outside text made fit for a terminal: short, on one line and without control sequences. */
    static String printable(String text) {
        String start = text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text;
        return start.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
    }

    /** The hub gave no usable answer, so whatever the cache holds is the best there is. */
    static final class Unreachable extends HubException {
        Unreachable(String message) {
            super(message);
        }
    }
}
