package dev.lungo.runtime.executor;

import java.util.List;

/** One action and everything that it touches. All methods but {@link #execute} must keep giving the same answer. */
public interface Thunk {
    long UNKNOWN_COST = -1;

    String name();

    String kind();

    List<BufferUse> bufferUses();

    default List<ResourceUse> resourceUses() {
        return List.of();
    }

    /** An estimate of how long {@link #execute} keeps its thread, or {@link #UNKNOWN_COST}. */
    default long costNanos() {
        return UNKNOWN_COST;
    }

    /** Whether {@link #execute} may wait for something, so that other ready thunks should not queue behind it. */
    default boolean mayBlock() {
        return false;
    }

    /** Whether a pending completion ends on a thread that must not run further thunks, such as an I/O thread. */
    default boolean completesOnForeignThread() {
        return false;
    }

    /**
     * Does the work or starts it. Throwing is the same as returning a failed completion. Overlapping runs call this
     * at the same time. The context is valid until the returned completion ends.
     */
    Completion execute(RunContext context);
}
