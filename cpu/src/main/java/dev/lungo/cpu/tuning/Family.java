package dev.lungo.cpu.tuning;

import dev.lungo.runtime.plans.PlanCache;
import dev.lungo.runtime.plans.PlanContext;

/** One family's choices, and this program's instances of them. */
record Family<P>(PlanCache<P> cache, PlanContext<P> context) {
    Family(PlanCache<P> cache) {
        this(cache, cache.newContext());
    }
}
