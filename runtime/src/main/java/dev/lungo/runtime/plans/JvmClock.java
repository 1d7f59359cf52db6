package dev.lungo.runtime.plans;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/** The default clock. The management classes load with it, at the first search. */
final class JvmClock implements SearchClock {
    static final SearchClock INSTANCE = new JvmClock();

    // ZGC and Shenandoah also count whole concurrent cycles, which are not pauses.
    private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> !collector.getName().endsWith("Cycles"))
            .toList();

    private JvmClock() {}

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public long pauses() {
        long pauses = 0;
        for (GarbageCollectorMXBean collector : collectors) {
            pauses += collector.getCollectionCount();
        }
        return pauses;
    }
}
