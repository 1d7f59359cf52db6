package dev.lungo.runtime.plans;

import java.util.function.Supplier;

/** One way to solve a problem. */
public final class Candidate<P> {
    private final String tag;
    private final long workspaceBytes;
    private final boolean deterministic;
    private final Supplier<? extends P> factory;

    /**
     * @param tag its stable name: 1 to 200 printable ASCII characters without spaces, unique within the problem
     * @param workspaceBytes the scratch memory that the plan needs while it runs
     * @param deterministic whether its output has the same bits as that of every other deterministic candidate
     * @param factory makes a new runnable plan; if it throws, the next candidate is tried
     */
    public Candidate(String tag, long workspaceBytes, boolean deterministic, Supplier<? extends P> factory) {
        Words.checked("tag", tag);
        if (workspaceBytes < 0) {
            throw new IllegalArgumentException("Candidate " + tag + " has a negative workspace size.");
        }
        this.tag = tag;
        this.workspaceBytes = workspaceBytes;
        this.deterministic = deterministic;
        this.factory = factory;
    }

    public String tag() {
        return tag;
    }

    public long workspaceBytes() {
        return workspaceBytes;
    }

    public boolean deterministic() {
        return deterministic;
    }

    public Supplier<? extends P> factory() {
        return factory;
    }

    @Override
    public String toString() {
        return tag;
    }
}
