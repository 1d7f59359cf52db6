package dev.lungo.runtime.plans;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the caches of all operation families share: the store, the bound on keys, the search budget and the mode. Make
 * one for each device. Safe for any thread.
 */
public final class Plans implements AutoCloseable {
    final PlanOptions options;
    final SlotTable slots;
    final Ledger ledger;
    final Tuner tuner;
    final TuningWindow window;
    private final Map<String, PlanCache<?>> caches = new ConcurrentHashMap<>();
    private volatile PlanMode mode;

    private Plans(PlanOptions options, Ledger ledger) {
        this.options = options;
        this.ledger = ledger;
        this.slots = new SlotTable(options.capacity);
        this.tuner = new Tuner(options);
        this.window = new TuningWindow(options.windowStart, options.windowEnd);
        this.mode = options.mode;
    }

    /**
     * Reads this machine's section of the store. New winners and misses are saved in the background about a second
     * after they occur. Whatever is wrong with the store, now or later, costs one warning and never an exception.
     */
    public static Plans open(PlanStore store, Machine machine, PlanOptions options) {
        return new Plans(options, Ledger.open(store.file(), machine));
    }

    /** Without a store: choices end with this object. */
    public static Plans inMemory(PlanOptions options) {
        return new Plans(options, Ledger.inMemory());
    }

    /**
     * Makes the cache of one family. Keep it: a family has only one.
     *
     * @throws IllegalArgumentException if the family already has a cache
     */
    public <P> PlanCache<P> newCache(String family) {
        PlanCache<P> cache = new PlanCache<>(this, Words.checked("family", family));
        if (caches.putIfAbsent(family, cache) != null) {
            throw new IllegalArgumentException("Family " + family + " already has a cache. Share that one.");
        }
        return cache;
    }

    /**
     * The keys of all families that wait for {@link PlanCache#tune}, oldest first: the misses of this and earlier
     * processes, and what was measured before an upgrade. They come from a file that people edit, so check a key's
     * features before building a problem from them.
     */
    public List<PlanKey> misses() {
        return ledger.misses();
    }

    /** Drops a recorded miss, here and in the store: for a key that no longer describes a problem. */
    public void forgetMiss(PlanKey key) {
        ledger.forgetMiss(key);
    }

    public PlanMode mode() {
        return mode;
    }

    /** Changes the mode. A change cleans every cache. */
    public synchronized void setMode(PlanMode mode) {
        if (this.mode != mode) {
            this.mode = mode;
            for (PlanCache<?> cache : caches.values()) {
                cache.clean();
            }
        }
    }

    /** The sums over all families. Takes no lock. */
    public PlanStatistics statistics() {
        int size = 0;
        long hits = 0;
        long misses = 0;
        long searches = 0;
        long evictions = 0;
        for (PlanCache<?> cache : caches.values()) {
            PlanStatistics one = cache.statistics();
            size += one.size();
            hits += one.hits();
            misses += one.misses();
            searches += one.searches();
            evictions += one.evictions();
        }
        return new Counts(size, hits, misses, searches, evictions);
    }

    /** Ends a step of the engine. After the tuning window this is one volatile read. */
    public void endStep() {
        window.endStep(this);
    }

    /** The steps of the tuning window that have ended. */
    public List<WindowStep> window() {
        return window.steps();
    }

    /**
     * Saves now, on the calling thread, for a caller that must know that it worked.
     *
     * @throws PlanException if the store cannot be written
     */
    public void save() {
        ledger.save();
    }

    /** Saves what is unsaved and ends the saving thread. Held plans and caches still work, but no longer save. */
    @Override
    public void close() {
        ledger.close();
    }
}
