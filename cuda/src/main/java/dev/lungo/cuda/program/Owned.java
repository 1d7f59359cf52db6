package dev.lungo.cuda.program;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** What must be closed, in the reverse of the order in which it was made. */
final class Owned implements AutoCloseable {
    private final Deque<Runnable> endings = new ArrayDeque<>();

    <T> T add(T resource, Consumer<T> close) {
        endings.push(() -> close.accept(resource));
        return resource;
    }

    boolean isClosed() {
        return endings.isEmpty();
    }

    /** Goes on past a failure, and then throws it. */
    @Override
    public void close() {
        Runnable ending = endings.poll();
        if (ending != null) {
            try {
                ending.run();
            } finally {
                close();
            }
        }
    }
}
