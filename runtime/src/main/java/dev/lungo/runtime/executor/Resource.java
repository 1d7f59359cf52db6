package dev.lungo.runtime.executor;

import java.util.Objects;
import java.util.function.Consumer;

/** Something other than memory that orders thunks. Resources are compared by identity. */
public final class Resource {
    public enum Kind {
        /** A conflicting later thunk waits until the earlier one has finished. */
        TOKEN,
        /** A conflicting later thunk waits only until the earlier one has been started. */
        COMMUNICATOR
    }

    private final String name;
    private final Kind kind;
    private final Consumer<? super RunException> onAbort;

    private Resource(String name, Kind kind, Consumer<? super RunException> onAbort) {
        this.name = Objects.requireNonNull(name, "name");
        this.kind = kind;
        this.onAbort = Objects.requireNonNull(onAbort, "onAbort");
    }

    public static Resource token(String name) {
        return new Resource(name, Kind.TOKEN, _ -> {});
    }

    /**
     * A channel for collectives, which every rank must issue in one order.
     *
     * @param onAbort called once for each aborted run that uses this communicator, on any thread. It must fail the
     *     collectives in flight and tell the peers, who would otherwise wait for collectives that were skipped.
     */
    public static Resource communicator(String name, Consumer<? super RunException> onAbort) {
        return new Resource(name, Kind.COMMUNICATOR, onAbort);
    }

    public String name() {
        return name;
    }

    public Kind kind() {
        return kind;
    }

    void abort(RunException cause) {
        onAbort.accept(cause);
    }

    @Override
    public String toString() {
        return (kind == Kind.TOKEN ? "token " : "communicator ") + name;
    }
}
