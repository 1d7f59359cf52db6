package dev.lungo.graph.backend;

import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.TuneOutcome;
import java.time.Duration;

/** The search for one plan of a program. Like a step, it needs the program to itself. */
public interface PlanSearch {
    PlanKey key();

    TuneOutcome run(Duration budget);
}
