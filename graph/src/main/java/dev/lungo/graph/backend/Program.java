package dev.lungo.graph.backend;

import dev.lungo.runtime.plans.Plans;
import java.util.List;

/** A compiled network with all its memory. One thread at a time uses it, and none may during {@link #close()}. */
public interface Program extends AutoCloseable {
    /** Links it to the other ranks' programs. All do so at the same time, once all are compiled. */
    default void connect() {}

    /** The step to fill before each {@link #run()}. */
    StepBuffer step();

    void run();

    /**
     * Called while no step is run. It throws if the program has broken meanwhile.
     *
     * @return in how many nanoseconds to call it again
     */
    default long watch() {
        return Long.MAX_VALUE;
    }

    /** Whether a failed run has left it unable to run again. */
    default boolean isBroken() {
        return false;
    }

    /** The first {@code into.length} logits of one of the last step's sampled rows. */
    void readLogits(int sampledRow, float[] into);

    /** The most that {@link #readLikeliest} can give. 0 if the logits are in the host's memory anyway. */
    default int mostLikeliest() {
        return 0;
    }

    /**
     * The highest of the first {@code vocabulary} logits of a sampled row, and their tokens, in falling order. Of equal
     * logits the lower token comes first, and a NaN comes before any number.
     *
     * @param count from 1 to the lesser of {@link #mostLikeliest()} and {@code vocabulary}
     */
    default void readLikeliest(int sampledRow, int vocabulary, int count, int[] tokens, float[] logits) {
        throw new UnsupportedOperationException("This back end does not rank logits.");
    }

    /** Fills a page with NaN in every layer, to show that nothing depends on what free pages hold. */
    void poison(int page);

    /** The same for one of its {@link Seats}. */
    default void poisonSeat(int seat) {
        throw new UnsupportedOperationException("This program has no seats.");
    }

    /** Copies what a sequence needs of a seat in order to go on after its first {@code length} tokens. */
    default void copySeat(int from, int to, int length) {
        throw new UnsupportedOperationException("This program has no seats.");
    }

    /** Where its kernels' plans come from. Any thread may use this. */
    Plans plans();

    /** Those for the plans that steps have gone without come first. */
    List<PlanSearch> searches(TuningScope scope);

    /** The name of the kernel set in use. */
    String kernels();

    int threads();

    /** What it runs on, to follow "on" in a sentence. */
    default String hardware() {
        return threads() + (threads() == 1 ? " thread" : " threads");
    }

    /** The thunks and their dependencies, as text. */
    String describe();

    @Override
    void close();
}
