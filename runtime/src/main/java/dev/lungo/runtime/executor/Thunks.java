package dev.lungo.runtime.executor;

import static dev.lungo.runtime.executor.ControlThunk.END;

import java.util.ArrayList;
import java.util.List;

/**
 * Thunks that run nested lists. Each declares every use inside it, plus a read of its selector. The lists share the
 * run's buffers, threads and worker budget, and inherit the options of the executor that holds the thunk.
 */
public final class Thunks {
    /** A guess for the cost of a loop whose trip count is not known. */
    private static final long ASSUMED_TRIPS = 8;

    private Thunks() {}

    /** Runs one list. */
    public static Thunk call(String name, List<? extends Thunk> body) {
        return new ControlThunk(name, "call", List.of(List.copyOf(body)), null, 0, (ran, _) -> ran == 0 ? 0 : END);
    }

    /**
     * Runs one of the branches. A one-byte selector picks the first of two branches unless it is zero. A four-byte
     * selector, an int in the machine's byte order, picks that branch, or the last when it is out of range.
     */
    public static Thunk conditional(String name, BufferUse selector, List<? extends List<? extends Thunk>> branches) {
        boolean isBoolean = selector.length() == 1;
        int count = branches.size();
        if (!isBoolean && selector.length() != Integer.BYTES) {
            throw new IllegalArgumentException(
                    "Conditional %s has a selector of %d bytes. Use 1 for a boolean or 4 for an int32."
                            .formatted(name, selector.length()));
        }
        if (isBoolean ? count != 2 : count == 0) {
            throw new IllegalArgumentException(
                    "Conditional %s has %d branches. A boolean selector needs two, and an int32 at least one."
                            .formatted(name, count));
        }
        List<List<Thunk>> lists = new ArrayList<>();
        for (List<? extends Thunk> branch : branches) {
            lists.add(List.copyOf(branch));
        }
        return new ControlThunk(name, "conditional", lists, selector, 0, (ran, context) -> {
            if (ran > 0) {
                return END;
            }
            int value = context.readSelector(selector);
            if (isBoolean) {
                return value != 0 ? 0 : 1;
            }
            return value >= 0 && value < count ? value : count - 1;
        });
    }

    /** Runs the condition, then the body unless the one-byte flag is zero, and so on. */
    public static Thunk whileLoop(
            String name, BufferUse flag, List<? extends Thunk> condition, List<? extends Thunk> body) {
        if (flag.length() != 1) {
            throw new IllegalArgumentException(
                    "Loop %s has a flag of %d bytes. Use one byte.".formatted(name, flag.length()));
        }
        List<List<Thunk>> lists = List.of(List.copyOf(condition), List.copyOf(body));
        return new ControlThunk(name, "while", lists, flag, ASSUMED_TRIPS, (ran, context) -> {
            if (ran % 2 == 0) {
                return 0;
            }
            return context.readSelector(flag) != 0 ? 1 : END;
        });
    }

    /** A loop with a known trip count, which needs no condition. */
    public static Thunk repeat(String name, long trips, List<? extends Thunk> body) {
        ExecutorOptions.requireNotNegative(trips, "trips");
        List<List<Thunk>> lists = List.of(List.copyOf(body));
        return new ControlThunk(name, "while", lists, null, Math.max(1, trips), (ran, _) -> ran < trips ? 0 : END);
    }
}
