package dev.lungo.engine;

import dev.lungo.engine.schedule.Engine;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.TuneOutcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Searches for a model's plans one at a time, while it is idle. A request ends a search, which later starts over. */
public final class Tuning {
    /** Hears of each plan when its search has ended, on the thread that asked for the tuning. */
    public interface Listener {
        void searched(int number, int total, PlanKey key, TuneOutcome outcome);
    }

    private Tuning() {}

    /** Says whether every plan was settled within the budget. */
    public static boolean run(LoadedModel model, Duration budget, TuningScope scope, Listener listener) {
        Engine engine = model.engine();
        long budgetNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(budget));
        long startNanos = System.nanoTime();
        LongSupplier nanosLeft = () -> Math.max(0, budgetNanos - (System.nanoTime() - startNanos));
        List<PlanSearch> searches = engine.betweenSteps(() -> model.program().searches(scope));
        boolean settled = true;
        for (int i = 0; i < searches.size() && settled; i++) {
            PlanSearch search = searches.get(i);
            TuneOutcome outcome = settle(engine, search, nanosLeft);
            listener.searched(i + 1, searches.size(), search.key(), outcome);
            settled = outcome != TuneOutcome.OUT_OF_TIME;
        }
        return settled;
    }

    /** Puts the winners into the store now, rather than a moment later. */
    public static void save(LoadedModel model) {
        Failures.run(model.program().plans()::save);
    }

    private static TuneOutcome settle(Engine engine, PlanSearch search, LongSupplier nanosLeft) {
        // With no time to spend, this only looks the key up, which need not wait for a busy engine to fall idle.
        TuneOutcome outcome = engine.betweenSteps(() -> search.run(Duration.ZERO));
        while (outcome == TuneOutcome.OUT_OF_TIME && nanosLeft.getAsLong() > 0) {
            outcome = engine.whenIdle(() -> search.run(Duration.ofNanos(nanosLeft.getAsLong())), nanosLeft.getAsLong())
                    .orElse(TuneOutcome.OUT_OF_TIME);
        }
        return outcome;
    }
}
