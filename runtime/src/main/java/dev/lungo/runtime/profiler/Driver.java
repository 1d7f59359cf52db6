package dev.lungo.runtime.profiler;

/** What moves the current session on: an on-demand schedule, or a caller. */
abstract sealed class Driver permits OnDemand, DirectCapture.Control {
    final Profiler profiler;
    final Session session;

    Driver(Profiler profiler, Session session) {
        this.profiler = profiler;
        this.session = session;
    }

    /** On a stepping thread and without the lock, so it must not wait. Says whether a tick is now due. */
    abstract boolean step(long iteration);

    /** Gives the nanoseconds after which the next tick is due. */
    abstract long tick(long nowNanos);

    /** The JVM is about to exit. */
    abstract void shutDown();
}
