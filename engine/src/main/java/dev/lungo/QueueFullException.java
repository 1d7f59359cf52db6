package dev.lungo;

/** Too many calls are waiting for a model. Nothing was started, and the same call may succeed later. */
public final class QueueFullException extends LungoException {
    private static final long serialVersionUID = 1;

    public QueueFullException(String message) {
        super(message);
    }
}
