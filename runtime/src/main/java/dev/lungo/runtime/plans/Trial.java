package dev.lungo.runtime.plans;

/** The test bench of one search. Only the searching thread uses it. */
public interface Trial<P> extends AutoCloseable {
    /** Runs the plan once on scratch outputs and returns when it has finished. This is what is timed. */
    void run(P plan);

    /**
     * Runs the plan and says whether its output matches the reference implementation's. Called once for each candidate,
     * before any {@link #run} of it. Clear the outputs first, or a plan that writes nothing would pass.
     */
    boolean check(P plan);

    @Override
    default void close() {}
}
