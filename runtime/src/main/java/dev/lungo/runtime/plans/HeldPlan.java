package dev.lungo.runtime.plans;

/** A context's runnable instance of a choice. It stays valid for as long as it is held, whatever the cache does. */
public final class HeldPlan<P> {
    final Choice choice;
    private final P plan;
    private final long workspaceBytes;

    HeldPlan(Choice choice, P plan, long workspaceBytes) {
        this.choice = choice;
        this.plan = plan;
        this.workspaceBytes = workspaceBytes;
    }

    public P plan() {
        return plan;
    }

    public String tag() {
        return choice.tag;
    }

    public long workspaceBytes() {
        return workspaceBytes;
    }

    public PlanOrigin origin() {
        return choice.origin;
    }

    /**
     * Whether {@link PlanContext#getOrTune} should be asked again before the next run: the choice has been replaced,
     * evicted or cleaned. One volatile read. In tune mode a plan for a key that has not settled is superseded from the
     * start, so ask once for each run, not in a loop.
     */
    public boolean superseded() {
        return choice.superseded;
    }
}
