package dev.lungo.runtime.plans;

import java.util.ArrayList;
import java.util.List;

/** Records how fast the caches fill during the engine's first steps. */
final class TuningWindow {
    private final long start;
    private final long end;
    private final List<WindowStep> steps = new ArrayList<>();
    private long step = 1;
    private long hitsBefore;
    private long missesBefore;
    private volatile boolean over;

    TuningWindow(long start, long end) {
        this.start = start;
        this.end = end;
        this.over = start == end;
    }

    void endStep(Plans plans) {
        if (!over) {
            note(plans);
        }
    }

    synchronized List<WindowStep> steps() {
        return List.copyOf(steps);
    }

    /** A clean takes its cache's counts out of the totals. */
    synchronized void restartStep(Plans plans) {
        PlanStatistics now = plans.statistics();
        hitsBefore = now.hits();
        missesBefore = now.misses();
    }

    private synchronized void note(Plans plans) {
        PlanStatistics now = plans.statistics();
        if (step >= start && step < end) {
            long hits = Math.max(0, now.hits() - hitsBefore);
            long misses = Math.max(0, now.misses() - missesBefore);
            steps.add(new StepRates(step, now.size(), hits == 0 ? 0 : (double) hits / (hits + misses), now.hitRate()));
        }
        hitsBefore = now.hits();
        missesBefore = now.misses();
        step++;
        over = step >= end;
    }
}
