package dev.lungo.cuda.tuning;

import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.util.List;
import java.util.function.Supplier;

/** Makes a {@link Problem} of its parts. */
public final class Problems {
    private Problems() {}

    public static <P> Problem<P> of(PlanKey key, Supplier<List<Candidate<P>>> candidates, Supplier<Trial<P>> trial) {
        return new Problem<>() {
            @Override
            public PlanKey key() {
                return key;
            }

            @Override
            public List<Candidate<P>> candidates() {
                return candidates.get();
            }

            @Override
            public Trial<P> openTrial() {
                return trial.get();
            }
        };
    }
}
