package dev.lungo.runtime.executor;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The outcome of an action: done, failed or still pending. Whoever sees it end also sees the action's writes. */
public final class Completion {
    private static final Object SUCCEEDED = new Object();
    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(Completion.class, "state", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Completion.state", e);
        }
    }

    private static final Completion DONE = new Completion(SUCCEEDED);

    /** A link in a completion's own list, so that subscribing allocates nothing. It is in one list at a time. */
    abstract static class Subscriber {
        private @Nullable Subscriber next;

        abstract void ended(@Nullable Throwable failure);
    }

    /** Pending: null or the newest subscriber. Ended: {@link #SUCCEEDED} or the failure. */
    private volatile @Nullable Object state;

    private Completion(@Nullable Object state) {
        this.state = state;
    }

    /** Success. Always the same object. */
    public static Completion done() {
        return DONE;
    }

    public static Completion failed(Throwable failure) {
        return new Completion(Objects.requireNonNull(failure, "failure"));
    }

    /** A completion that its maker must end with {@link #complete} or {@link #fail}. */
    public static Completion pending() {
        return new Completion(null);
    }

    /** Ends with success, and returns false if it had ended already. Thunks that waited may run inside this call. */
    public boolean complete() {
        return end(null);
    }

    /** Ends with a failure, and returns false if it had ended already. */
    public boolean fail(Throwable failure) {
        return end(Objects.requireNonNull(failure, "failure"));
    }

    /**
     * Makes an ended completion pending again, so that a thunk can return the same one at every execution without
     * allocating. That suits only a thunk whose executions never overlap.
     */
    public Completion reset() {
        if (this == DONE) {
            throw new IllegalStateException(
                    "Completion.done() is shared and cannot be reset. Use Completion.pending().");
        }
        if (state instanceof Subscriber) {
            throw new IllegalStateException("This completion is still awaited. End it before resetting it.");
        }
        state = null;
        return this;
    }

    /** Whether it has ended, with success or failure. */
    public boolean isDone() {
        return isOutcome(state);
    }

    /** The failure, or null while pending and after success. */
    public @Nullable Throwable failure() {
        return state instanceof Throwable failure ? failure : null;
    }

    /** Calls back with the failure or null: now if it has ended, otherwise on the thread that ends it. */
    public void whenDone(Consumer<@Nullable Throwable> callback) {
        Subscriber subscriber = new Subscriber() {
            @Override
            void ended(@Nullable Throwable failure) {
                try {
                    callback.accept(failure);
                } catch (Throwable thrown) {
                    Log.warn("A completion's callback threw.", thrown);
                }
            }
        };
        if (!subscribe(subscriber)) {
            subscriber.ended(failure());
        }
    }

    /**
     * Waits for the end and throws the failure, if any; a checked one is wrapped in {@link CompletionException}. An
     * interrupt does not end the wait and stays set.
     */
    public void await() {
        await(Duration.ofNanos(Long.MAX_VALUE));
    }

    /** As {@link #await()}, but returns false if it is still pending after the timeout. */
    public boolean await(Duration timeout) {
        if (!isDone()) {
            CountDownLatch ended = new CountDownLatch(1);
            whenDone(_ -> ended.countDown());
            if (!awaitUninterruptibly(ended, TimeUnit.NANOSECONDS.convert(timeout))) {
                return false;
            }
        }
        Throwable failure = failure();
        if (failure != null) {
            throw unchecked(failure);
        }
        return true;
    }

    /** Returns false, and never calls the subscriber, if this has ended already. */
    boolean subscribe(Subscriber subscriber) {
        while (true) {
            Object seen = state;
            if (isOutcome(seen)) {
                return false;
            }
            subscriber.next = (Subscriber) seen;
            if (STATE.compareAndSet(this, seen, subscriber)) {
                return true;
            }
        }
    }

    boolean end(@Nullable Throwable failure) {
        Object seen;
        do {
            seen = state;
            if (isOutcome(seen)) {
                return false;
            }
        } while (!STATE.compareAndSet(this, seen, failure == null ? SUCCEEDED : failure));
        for (Subscriber subscriber = (Subscriber) seen; subscriber != null; ) {
            // Read first: once told, a subscriber may join another list.
            Subscriber next = subscriber.next;
            subscriber.ended(failure);
            subscriber = next;
        }
        return true;
    }

    static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new CompletionException(failure);
    }

    private static boolean isOutcome(@Nullable Object state) {
        return state != null && !(state instanceof Subscriber);
    }

    private static boolean awaitUninterruptibly(CountDownLatch latch, long timeoutNanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return latch.await(Math.max(0, timeoutNanos) - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
