package dev.lungo.graph.plugin;

import dev.lungo.runtime.plans.PlanCache;
import dev.lungo.runtime.plans.PlanContext;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.Plans;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Builds ops from plugins, and has the plan cache choose their formats and tactics. One thread at a time may use it. */
public final class PluginBuilder {
    private static final Duration BUDGET = Duration.ofMinutes(1);

    private final PlanCache<PluginOp> cache;

    /** @param plans keeps the choices. It can serve one builder */
    public PluginBuilder(Plans plans) {
        cache = plans.newCache(PluginProblem.FAMILY);
    }

    /**
     * Times the choices now, if there are several and the cache has not settled on one.
     *
     * @throws PluginException if the plugin refuses these inputs, or breaks its contract
     */
    public PluginOp build(Plugin plugin, List<InputProfile> inputs) {
        return Hooks.call(plugin.id(), "built", () -> {
            Negotiation negotiation = new Negotiation(plugin.copy(), inputs);
            List<PluginOp> choices = negotiation.choices();
            if (choices.size() == 1) {
                return negotiation.settle(choices.getFirst());
            }
            Optional<String> cacheId = negotiation.timingCacheId();
            PluginProblem problem = new PluginProblem(choices, inputs, cacheId.orElse(""));
            if (cacheId.isPresent()) {
                return negotiation.settle(tune(cache, problem));
            }
            try (Plans own = Plans.inMemory(PlanOptions.defaults())) {
                return negotiation.settle(tune(own.newCache(PluginProblem.FAMILY), problem));
            }
        });
    }

    private static PluginOp tune(PlanCache<PluginOp> cache, PluginProblem problem) {
        var _ = cache.tune(problem, BUDGET);
        try (PlanContext<PluginOp> context = cache.newContext()) {
            return context.getOrTune(problem).plan();
        }
    }
}
