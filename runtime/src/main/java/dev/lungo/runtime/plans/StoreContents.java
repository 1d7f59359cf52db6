package dev.lungo.runtime.plans;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A store in memory, between reading it and writing it. */
final class StoreContents {
    record Headed(Machine machine, Section section) {}

    /** The comments above the first section. */
    final List<String> comments = new ArrayList<>();

    /** By validators. */
    final Map<List<String>, Headed> sections = new LinkedHashMap<>();

    /** What to tell the user about lines that could not be read. */
    @Nullable
    String damage;

    boolean hasFormatLine;

    /** Whether the file had content, but none of a store's. */
    boolean foreign() {
        return damage != null && holdsNothingOfAStore();
    }

    boolean holdsNothingOfAStore() {
        return sections.isEmpty() && !hasFormatLine;
    }

    Section section(Machine machine) {
        Headed headed = sections.get(machine.validators());
        if (headed == null) {
            headed = new Headed(machine, new Section());
            sections.put(machine.validators(), headed);
        }
        return headed.section();
    }

    /** The machine's section, after it has replaced those of its other versions. */
    Section claim(Machine machine) {
        Section own = section(machine);
        for (Headed headed : sectionsOf(machine)) {
            if (headed.section() != own) {
                own.inherit(headed.section());
                sections.remove(headed.machine().validators());
            }
        }
        return own;
    }

    void pin(Machine machine, PlanKey key, String tag) {
        unpin(machine, key);
        List<Headed> present = sectionsOf(machine);
        boolean outdatedOnly = !present.isEmpty() && !sections.containsKey(machine.validators());
        (outdatedOnly ? present.getFirst().section() : section(machine)).pin(key, tag);
    }

    boolean unpin(Machine machine, PlanKey key) {
        boolean removed = false;
        for (Headed headed : sectionsOf(machine)) {
            removed |= headed.section().pins.remove(key) != null;
        }
        return removed;
    }

    void remove(Machine machine) {
        for (Headed headed : sectionsOf(machine)) {
            sections.remove(headed.machine().validators());
        }
    }

    int merge(StoreContents other) {
        int added = 0;
        for (Headed incoming : other.sections.values()) {
            // A pin holds across versions, so one that is here under other versions is a conflict too.
            for (Headed present : sectionsOf(incoming.machine())) {
                incoming.section()
                        .pins
                        .keySet()
                        .removeAll(present.section().pins.keySet());
            }
            added += section(incoming.machine()).absorb(incoming.section());
        }
        return added;
    }

    List<StoreSection> snapshot() {
        List<StoreSection> snapshot = new ArrayList<>();
        for (Headed headed : sections.values()) {
            Section section = headed.section();
            snapshot.add(new SectionSnapshot(
                    headed.machine(), List.copyOf(section.plans.values()), section.pins, List.copyOf(section.misses)));
        }
        return List.copyOf(snapshot);
    }

    private List<Headed> sectionsOf(Machine machine) {
        List<Headed> found = new ArrayList<>();
        for (Headed headed : sections.values()) {
            if (headed.machine().sharesSectionWith(machine)) {
                found.add(headed);
            }
        }
        return found;
    }
}
