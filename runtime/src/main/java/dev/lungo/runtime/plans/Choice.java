package dev.lungo.runtime.plans;

/** A decision for one key. Every context's instance of it watches the same flag. */
final class Choice {
    final Slot slot;
    final String tag;
    final PlanOrigin origin;
    volatile boolean superseded;

    Choice(Slot slot, String tag, PlanOrigin origin) {
        this.slot = slot;
        this.tag = tag;
        this.origin = origin;
    }

    /** Good for one run, and not cached. */
    static Choice provisional(Slot slot, String tag, PlanOrigin origin) {
        Choice choice = new Choice(slot, tag, origin);
        choice.superseded = true;
        return choice;
    }
}
