package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.executor.Completion;
import org.jspecify.annotations.Nullable;

/** A call that has been issued. It always ends: with its result, or with its group's failure. */
public final class Work {
    final DirectGroup group;
    final long startNanos;
    final long timeoutNanos;

    /** Null for the check of a step. */
    final @Nullable Call call;

    final long sequence;
    long recordId = -1;

    @Nullable
    Meeting meeting;

    @Nullable
    Stage exchange;

    private final Completion completion = Completion.pending();

    Work(DirectGroup group, @Nullable Call call, long sequence, long timeoutNanos) {
        this.group = group;
        this.call = call;
        this.sequence = sequence;
        this.timeoutNanos = timeoutNanos;
        startNanos = System.nanoTime();
    }

    /**
     * Waits for the end, and moves the data meanwhile, which is faster than leaving that to the rank's own thread. An
     * interrupt fails the group, and stays set.
     *
     * @throws CollectiveException if the group has failed
     */
    public void await() {
        if (exchange instanceof DeviceExchange onDevice) {
            onDevice.awaitDevice(this);
        }
        group.endpoint.driveUntil(completion::isDone, group);
        if (completion.failure() instanceof CollectiveException failure) {
            throw new CollectiveException(failure);
        }
    }

    /** Whether it has ended, in either way. */
    public boolean isDone() {
        return completion.isDone();
    }

    /**
     * Its end, for callbacks or for a thunk. That ends on a thread of its own, so no callback can hold the rank up.
     *
     * @throws IllegalStateException if the call moves a device's memory
     */
    public Completion completion() {
        if (exchange instanceof DeviceExchange) {
            throw new IllegalStateException("Only await() can tell that a call on a device has ended.");
        }
        Completion own = Completion.pending();
        completion.whenDone(failure -> Thread.ofVirtual().start(() -> {
            var _ = failure == null ? own.complete() : own.fail(failure);
        }));
        group.endpoint.attend();
        return own;
    }

    /** After a receive has ended, the rank that it came from. */
    public int source() {
        if (exchange == null || !isDone() || exchange.source() == Signature.NONE) {
            throw new IllegalStateException("This work has not received anything.");
        }
        return exchange.source();
    }

    /** The last part of issuing, which must not hold the endpoint's lock. */
    Work launched() {
        if (exchange instanceof DeviceExchange onDevice) {
            onDevice.launch(this);
        }
        return this;
    }

    /** Under the endpoint's lock. Does what can be done now, and says whether that was all. */
    boolean advance(long nowNanos) {
        if (meeting != null && !meeting.advance(nowNanos)) {
            return false;
        }
        meeting = null;
        if (exchange != null) {
            FlightRecorder recorder = group.endpoint.recorder;
            recorder.reach(recordId, RecordedCall.State.STARTED);
            if (!exchange.advance(nowNanos)) {
                return false;
            }
            recorder.reach(recordId, RecordedCall.State.COMPLETED);
            group.counts[requireNonNull(call).operation().ordinal()] += timeoutNanos == Call.PATIENT ? 1 : 0;
            // A device has its own tracer.
            if (exchange instanceof Exchange) {
                CollectiveTracer.GLOBAL.add(this, exchange.source());
            }
        }
        return true;
    }

    void end(@Nullable CollectiveException failure) {
        var _ = failure == null ? completion.complete() : completion.fail(failure);
    }

    /** How errors name it. */
    String title() {
        if (call == null) {
            return "the step from collective " + sequence;
        }
        return (call.operation().isCollective() ? "collective " : "point-to-point call ") + sequence + " ("
                + call.operation() + ")";
    }
}
