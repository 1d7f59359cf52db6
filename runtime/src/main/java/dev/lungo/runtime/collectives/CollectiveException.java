package dev.lungo.runtime.collectives;

/** A group has failed. The first line of the message is the same on every rank that was told of the failure. */
public final class CollectiveException extends RuntimeException {
    private final String summary;

    CollectiveException(String summary, String details) {
        super(summary + details);
        this.summary = summary;
    }

    /** The same with the stack of the thread that throws it. */
    CollectiveException(CollectiveException original) {
        super(original.getMessage());
        summary = original.summary;
    }

    /** The first line, without this rank's own history. */
    public String summary() {
        return summary;
    }
}
