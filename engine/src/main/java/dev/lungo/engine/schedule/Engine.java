package dev.lungo.engine.schedule;

import dev.lungo.ContextLengthException;
import dev.lungo.LungoException;
import dev.lungo.engine.Failures;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The thread that steps a scheduler, and the door through which other threads reach it. It owns the program. */
public final class Engine implements AutoCloseable {
    /** Work that needs the program to itself. */
    private record Errand<T>(Supplier<T> work, CompletableFuture<T> outcome) {
        void run() {
            try {
                outcome.complete(work.get());
            } catch (RuntimeException | Error e) {
                outcome.completeExceptionally(e);
            }
        }
    }

    private final Program program;
    private final StepLimits limits;
    private final int vocabulary;
    private final int outputs;
    private final Places places;
    /** This thread only; requests arrive through {@link #inbox}. */
    private final Scheduler scheduler;

    private final Queue<Request> inbox = new ConcurrentLinkedQueue<>();
    private final Queue<Errand<?>> errands = new ConcurrentLinkedQueue<>();
    private final Queue<Errand<?>> idleErrands = new ConcurrentLinkedQueue<>();
    /** The idle errand that is running. Guarded by {@link #inbox}, so that no interrupt outlives it. */
    private @Nullable Errand<?> idleErrand;

    private final Thread thread;
    private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
    private volatile boolean closed;
    /** What ended the thread, if it was not {@link #close()}. */
    private volatile @Nullable Throwable fault;

    /**
     * @param vocabulary token ids are below this
     * @param outputs the length of each sampled row
     * @param wholeTexts whether each request must be computed in one step
     * @param maxQueue how many more requests it takes than fit in a step
     */
    public Engine(Program program, PagePool pages, int vocabulary, int outputs, boolean wholeTexts, int maxQueue) {
        this.outputs = outputs;
        this.program = program;
        this.vocabulary = vocabulary;
        limits = program.step().limits();
        places = new Places(limits.sequences(), maxQueue);
        scheduler = new Scheduler(program, pages, outputs, wholeTexts, System::nanoTime);
        thread = Thread.ofPlatform().name("lungo-engine").daemon().unstarted(this::loop);
        thread.start();
    }

    public StepLimits limits() {
        return limits;
    }

    public int vocabulary() {
        return vocabulary;
    }

    public int outputs() {
        return outputs;
    }

    public Counters counters() {
        return scheduler.counters();
    }

    /** The requests that are running or waiting. */
    public int unfinished() {
        return places.taken();
    }

    public void submit(Request request) {
        submit(List.of(request));
    }

    /**
     * Takes all of one caller's requests, or none.
     *
     * @throws LungoException if the model cannot read their tokens, or its queue is full
     */
    public void submit(List<Request> requests) {
        requests.forEach(request -> requireReadable(Arrays.copyOf(request.tokens, request.length)));
        synchronized (inbox) {
            requireOpen();
            places.take(requests.getFirst().caller, requests.size());
            for (Request request : requests) {
                request.places = places;
                request.trace.begin(request);
            }
            inbox.addAll(requests);
            interruptIdleErrand();
        }
        LockSupport.unpark(thread);
    }

    /** @throws LungoException if this many more requests would not be taken now */
    public void requireRoom(String caller, int requests) {
        requireOpen();
        places.require(caller, requests);
    }

    public void requireAnyRoom() {
        requireOpen();
        places.requireAny();
    }

    /** @throws LungoException if the model cannot read these tokens */
    public void requireReadable(int[] tokens) {
        if (tokens.length == 0) {
            throw new LungoException("There are no tokens to read: the text is empty.");
        }
        if (tokens.length > limits.context()) {
            throw new ContextLengthException(
                    "The text has %d tokens, but the context holds %d. Shorten it, or load the model with a larger context."
                            .formatted(tokens.length, limits.context()));
        }
        for (int i = 0; i < tokens.length; i++) {
            if (tokens[i] < 0 || tokens[i] >= vocabulary) {
                throw new LungoException("Token %d has the id %d, but this model's ids are 0 to %d."
                        .formatted(i, tokens[i], vocabulary - 1));
            }
        }
    }

    public boolean isOpen() {
        return !closed;
    }

    /** Runs the action once the engine has stopped, for whatever reason. */
    public void whenEnded(Runnable action) {
        var _ = ended.thenRun(action);
    }

    public void requireOpen() {
        if (closed) {
            Throwable cause = fault;
            throw new IllegalStateException(
                    cause == null
                            ? "The model is closed."
                            : cause instanceof LungoException
                                    ? cause.getMessage()
                                    : "The model has stopped, so load it again: " + Failures.reason(cause),
                    cause);
        }
    }

    /** The request ends before the next step. */
    public void cancel(Request request) {
        request.cancel();
        LockSupport.unpark(thread);
    }

    /** Runs the work on the engine's thread, and waits for it. Requests get a step between any two such calls. */
    public <T> T betweenSteps(Supplier<T> work) {
        Errand<T> errand = new Errand<>(work, new CompletableFuture<>());
        synchronized (inbox) {
            requireOpen();
            errands.add(errand);
            interruptIdleErrand();
        }
        LockSupport.unpark(thread);
        return await(errand.outcome(), () -> errands.remove(errand));
    }

    /**
     * The same once no request is left. The work's thread is interrupted when one arrives, or the engine closes.
     *
     * @return nothing if the engine stayed busy for the whole of {@code patienceNanos}
     */
    public <T> Optional<T> whenIdle(Supplier<T> work, long patienceNanos) {
        Errand<T> errand = new Errand<>(work, new CompletableFuture<>());
        synchronized (inbox) {
            requireOpen();
            idleErrands.add(errand);
        }
        LockSupport.unpark(thread);
        if (!endsWithin(errand, patienceNanos) && idleErrands.remove(errand)) {
            return Optional.empty();
        }
        return Optional.of(await(errand.outcome(), () -> withdraw(errand)));
    }

    private boolean endsWithin(Errand<?> errand, long nanos) {
        try {
            errand.outcome().get(nanos, TimeUnit.NANOSECONDS);
            return true;
        } catch (InterruptedException e) {
            withdraw(errand);
            throw interrupted(e);
        } catch (ExecutionException | TimeoutException e) {
            return errand.outcome().isDone();
        }
    }

    private void withdraw(Errand<?> errand) {
        synchronized (inbox) {
            if (!idleErrands.remove(errand) && errand.equals(idleErrand)) {
                interruptIdleErrand();
            }
        }
    }

    private void interruptIdleErrand() {
        if (idleErrand != null) {
            thread.interrupt();
        }
    }

    /** Waits for a request's outcome. An interrupt cancels the request. */
    public <T> T await(Request request, Future<T> outcome) {
        return await(outcome, () -> cancel(request));
    }

    public static <T> T await(Future<T> outcome, Runnable cancel) {
        try {
            return outcome.get();
        } catch (InterruptedException e) {
            cancel.run();
            throw interrupted(e);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new LungoException(Failures.reason(cause), cause);
        }
    }

    /** Cancels the request for which this thread was waiting, and keeps the thread's interrupt. */
    public LungoException interrupted(Request request, InterruptedException cause) {
        cancel(request);
        return interrupted(cause);
    }

    private static LungoException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new LungoException("The call was cancelled, because its thread was interrupted.", cause);
    }

    /** Returns only when no kernel is running and the program's memory is free. */
    @Override
    public void close() {
        refuseMore();
        LockSupport.unpark(thread);
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void loop() {
        Throwable ending = new LungoException("The model was closed while this call was running.");
        try {
            while (!closed) {
                Errand<?> errand = errands.poll();
                if (errand != null) {
                    errand.run();
                }
                takeInbox();
                if (!scheduler.step()) {
                    idle();
                }
            }
        } catch (RuntimeException | Error e) {
            ending = e;
            fault = e;
        } finally {
            refuseMore();
            takeInbox();
            errands.addAll(idleErrands);
            for (Errand<?> errand : errands) {
                errand.outcome().completeExceptionally(ending);
            }
            try {
                scheduler.failAll(ending);
            } finally {
                try {
                    program.close();
                } finally {
                    ended.complete(null);
                }
            }
        }
    }

    private void idle() {
        Errand<?> errand;
        synchronized (inbox) {
            // A step may itself park, and so use up the permit of a request that arrived meanwhile.
            if (!inbox.isEmpty() || !errands.isEmpty() || closed) {
                return;
            }
            Thread.interrupted();
            errand = idleErrands.poll();
            idleErrand = errand;
        }
        if (errand == null) {
            LockSupport.parkNanos(this, program.watch());
            return;
        }
        errand.run();
        synchronized (inbox) {
            idleErrand = null;
            Thread.interrupted();
        }
    }

    private void takeInbox() {
        for (Request request = inbox.poll(); request != null; request = inbox.poll()) {
            scheduler.submit(request);
        }
    }

    private void refuseMore() {
        synchronized (inbox) {
            closed = true;
            interruptIdleErrand();
        }
    }
}
