package dev.lungo.tooling;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.Backends;
import dev.lungo.engine.Failures;
import dev.lungo.engine.Home;
import dev.lungo.runtime.plans.Machine;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.StoreSection;
import dev.lungo.runtime.plans.StoredPlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The plan store, as this machine sees it with some load options. Each report is a list of lines. */
public final class StoredPlans {
    private final PlanStore store;
    private final Machine here;

    public StoredPlans(LoadOptions options) {
        store = PlanStore.at(options.planStore().orElseGet(Home::planStore));
        here = Failures.translate(() ->
                Backends.usable(options.device()).machine(options.threads().orElse(0)));
    }

    public Path file() {
        return store.file();
    }

    public List<String> list() {
        List<String> lines = new ArrayList<>();
        for (StoreSection section : Failures.translate(store::sections)) {
            lines.add(name(section.machine()) + ": " + use(section.machine()));
            section.pins().forEach((key, tag) -> lines.add("  %s  %s  pinned".formatted(key, tag)));
            section.plans()
                    .forEach(plan -> lines.add("  %s  %s  %s".formatted(plan.key(), plan.tag(), time(plan.nanos()))));
            section.misses().forEach(key -> lines.add("  %s  not tuned".formatted(key)));
        }
        return lines;
    }

    /** Every candidate's time, the heuristic's choice first. */
    public List<String> show(String key) {
        StoredPlan plan = measured(key);
        Optional<String> pin = pinOf(plan.key());
        List<String> lines = new ArrayList<>();
        plan.candidateNanos()
                .forEach((tag, nanos) -> lines.add("%12s  %s%s%s"
                        .formatted(
                                time(nanos),
                                tag,
                                tag.equals(plan.tag()) ? "  winner" : "",
                                pin.equals(Optional.of(tag)) ? "  pinned" : "")));
        return lines;
    }

    /** Only a measured candidate, since the store would ignore a mistyped tag. */
    public void pin(String key, String tag) {
        StoredPlan plan = measured(key);
        if (!plan.candidateNanos().containsKey(tag)) {
            throw new LungoException("%s has no candidate '%s'. See lungo plans show.".formatted(plan.key(), tag));
        }
        Failures.run(() -> store.pin(here, plan.key(), tag));
    }

    public void unpin(String key) {
        if (!Failures.translate(() -> store.unpin(here, PlanKey.parse(key)))) {
            throw new LungoException(key + " is not pinned on this machine.");
        }
    }

    /** Gives the number of entries added. */
    public int merge(Path other) {
        return Failures.translate(() -> store.merge(other));
    }

    public void clear(boolean everyMachine) {
        Failures.run(everyMachine ? store::clear : () -> store.clear(here));
    }

    private StoredPlan measured(String text) {
        PlanKey key = Failures.translate(() -> PlanKey.parse(text));
        // What an earlier version timed may name candidates that are no longer offered.
        return sectionsHere()
                .filter(section -> section.machine().differencesFrom(here).isEmpty())
                .flatMap(section -> section.plans().stream())
                .filter(plan -> plan.key().equals(key))
                .findFirst()
                .orElseThrow(() -> untuned(key));
    }

    /** A pin outlives an upgrade, while its timings do not, and tuning passes pinned keys by. */
    private LungoException untuned(PlanKey key) {
        boolean pinned = pinOf(key).isPresent();
        return new LungoException("%s has not been tuned here (%s). %s"
                .formatted(
                        key, name(here), pinned ? "It is pinned: unpin it, and then tune." : "See lungo plans list."));
    }

    private Optional<String> pinOf(PlanKey key) {
        return sectionsHere()
                .map(section -> section.pins().get(key))
                .filter(Objects::nonNull)
                .findFirst();
    }

    private Stream<StoreSection> sectionsHere() {
        return Failures.translate(store::sections).stream()
                .filter(section -> section.machine().sharesSectionWith(here));
    }

    /** A GPU's section says nothing when it is held against the CPU, nor the other way round. */
    private String use(Machine machine) {
        if (isGpu(machine) != isGpu(here)) {
            return isGpu(machine) ? "for --device cuda" : "for --device cpu";
        }
        List<String> differences = machine.differencesFrom(here);
        return differences.isEmpty() ? "in use here" : "differs in " + String.join(", ", differences);
    }

    private static String name(Machine machine) {
        return isGpu(machine) ? machine.device() : "%s, %d threads".formatted(machine.device(), machine.threads());
    }

    private static boolean isGpu(Machine machine) {
        return !machine.driver().isEmpty();
    }

    private static String time(long nanos) {
        return String.format(Locale.ROOT, "%.3f ms", nanos / 1e6);
    }
}
