package dev.lungo.engine;

import dev.lungo.engine.schedule.Engine;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.TuneOutcome;
import java.time.Duration;
import java.util.List;

/** Searches for a model's plans one at a time, between steps, so that requests go on meanwhile. */
public final class Tuning {
    /** Hears of each plan when its search has ended, on the thread that asked for the tuning. */
    public interface Listener {
        void searched(int number, int total, PlanKey key, TuneOutcome outcome);
    }

    private Tuning() {}

    /** Says whether every plan was settled within the budget. The winners are in the store when this returns. */
    public static boolean run(LoadedModel model, Duration budget, boolean missedOnly, Listener listener) {
        Engine engine = model.engine();
        long startNanos = System.nanoTime();
        List<PlanSearch> searches = engine.betweenSteps(() -> model.program().searches(missedOnly));
        boolean settled = true;
        for (int i = 0; i < searches.size() && settled; i++) {
            PlanSearch search = searches.get(i);
            Duration left = budget.minusNanos(System.nanoTime() - startNanos);
            TuneOutcome outcome = engine.betweenSteps(() -> search.run(left.isNegative() ? Duration.ZERO : left));
            listener.searched(i + 1, searches.size(), search.key(), outcome);
            settled = outcome != TuneOutcome.OUT_OF_TIME;
        }
        Failures.run(model.program().plans()::save);
        return settled;
    }
}
