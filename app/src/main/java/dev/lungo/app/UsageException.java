package dev.lungo.app;

/** The arguments are wrong, whatever the files hold: exit code 2. */
final class UsageException extends RuntimeException {
    UsageException(String message) {
        super(message);
    }

    /** For a value that an option builder refused. */
    UsageException(IllegalArgumentException refusal) {
        super(refusal.getMessage(), refusal);
    }

    static void requireWithin(String flag, int value, int least, int most) {
        if (value < least || value > most) {
            throw new UsageException(Figures.format("%s must be from %d to %,d, not %d.", flag, least, most, value));
        }
    }
}
