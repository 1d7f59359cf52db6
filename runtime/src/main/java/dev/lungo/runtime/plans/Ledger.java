package dev.lungo.runtime.plans;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process's view of its section of the store. Without a store it keeps only the misses. */
final class Ledger {
    private final Section section;
    private final @Nullable Saver saver;

    private Ledger(Section section, @Nullable Saver saver) {
        this.section = section;
        this.saver = saver;
    }

    static Ledger inMemory() {
        return new Ledger(new Section(), null);
    }

    static Ledger open(Path file, Machine machine) {
        Saver saver = new Saver(file, machine);
        try {
            StoreContents contents = StoreReader.read(file);
            saver.warnOnce(contents.damage);
            return new Ledger(contents.claim(machine), saver);
        } catch (PlanException e) {
            saver.warnOnce(e.getMessage());
            return new Ledger(new Section(), saver);
        }
    }

    synchronized @Nullable String pinnedTag(PlanKey key) {
        return section.pins.get(key);
    }

    synchronized @Nullable String measuredTag(PlanKey key, PlanOptions options) {
        StoredPlan plan =
                section.plans.get(new Section.PlanId(key, options.deterministic, options.workspaceLimitBytes));
        return plan == null ? null : plan.tag();
    }

    synchronized List<PlanKey> misses() {
        return List.copyOf(section.misses);
    }

    synchronized void recordMiss(PlanKey key) {
        if (section.addMiss(key) && saver != null) {
            saver.addMiss(key);
        }
    }

    synchronized void forgetMiss(PlanKey key) {
        if (section.misses.remove(key) && saver != null) {
            saver.removeMiss(key);
        }
    }

    synchronized void recordWinner(StoredPlan plan) {
        section.misses.remove(plan.key());
        if (saver != null) {
            section.put(plan);
            saver.addPlan(plan);
        }
    }

    void warnOfUnknownTag(PlanKey key, String tag) {
        if (saver != null) {
            saver.warnOnce(
                    "The plan store names " + tag + " for " + key
                            + ", but no usable candidate has that tag. The entry is skipped: tune the key again, and unpin it if it is pinned.");
        }
    }

    void save() {
        if (saver != null) {
            saver.save();
        }
    }

    void close() {
        if (saver != null) {
            saver.close();
        }
    }
}
