package dev.lungo.runtime.plans;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The keys of all families under one bound. A use only stamps its slot; eviction pays for finding the oldest. */
final class SlotTable {
    private final int capacity;
    private final Map<PlanKey, Slot> slots = new ConcurrentHashMap<>();
    private final AtomicLong uses = new AtomicLong();

    SlotTable(int capacity) {
        this.capacity = capacity;
    }

    void touch(Slot slot) {
        slot.lastUse = uses.incrementAndGet();
    }

    @Nullable
    Slot find(PlanKey key) {
        return slots.get(key);
    }

    synchronized Slot findOrAdd(PlanKey key, AtomicLong familyEvictions) {
        Slot slot = slots.get(key);
        if (slot == null) {
            if (slots.size() >= capacity) {
                evictOldest();
            }
            slot = new Slot(key, familyEvictions);
            slots.put(key, slot);
        }
        touch(slot);
        return slot;
    }

    int size(String family) {
        int size = 0;
        for (Slot slot : slots.values()) {
            if (slot.choice() != null && slot.key.family().equals(family)) {
                size++;
            }
        }
        return size;
    }

    synchronized void removeAll(String family) {
        for (Slot slot : slots.values()) {
            if (slot.key.family().equals(family)) {
                remove(slot);
            }
        }
    }

    private void evictOldest() {
        Slot oldest = null;
        for (Slot slot : slots.values()) {
            if (oldest == null || slot.lastUse < oldest.lastUse) {
                oldest = slot;
            }
        }
        if (oldest != null) {
            remove(oldest);
            oldest.familyEvictions.incrementAndGet();
        }
    }

    private void remove(Slot slot) {
        slots.remove(slot.key);
        slot.remove();
    }
}
