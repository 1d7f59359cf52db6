package dev.lungo.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.function.IntFunction;

/**
 * Compares a job's cost at its usual size and at ten times that. It counts CPU time and allocated bytes, which a busy
 * machine disturbs far less than the clock, and takes the least of several turns, which leaves the compiler out.
 */
public final class Growth {
    private static final int FACTOR = 10;
    /** Linear work gives 10 and quadratic work 100. Caches and arrays that double account for some more than 10. */
    private static final double MOST_LINEAR = 20;

    private static final int TURNS = 10;
    /** The process's CPU time may advance in ticks of 10 ms. */
    private static final long TURN_NANOS = 200_000_000;

    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    private record Cost(double nanos, double bytes) {
        static final Cost UNKNOWN = new Cost(Double.MAX_VALUE, Double.MAX_VALUE);

        Cost least(Cost other) {
            return new Cost(Math.min(nanos, other.nanos), Math.min(bytes, other.bytes));
        }
    }

    private Growth() {}

    /** @param jobOfSize prepares, unmeasured, a job that can run many times */
    public static void assertLinear(String name, int usualSize, IntFunction<Runnable> jobOfSize) {
        assertAtMost(MOST_LINEAR, name, usualSize, jobOfSize);
    }

    /** For time alone: memory must still be linear. */
    public static void assertAtMostQuadratic(String name, int usualSize, IntFunction<Runnable> jobOfSize) {
        assertAtMost(FACTOR * FACTOR, name, usualSize, jobOfSize);
    }

    private static void assertAtMost(double timeRatio, String name, int usualSize, IntFunction<Runnable> jobOfSize) {
        Runnable usualJob = jobOfSize.apply(usualSize);
        Runnable largeJob = jobOfSize.apply(FACTOR * usualSize);
        Cost usual = Cost.UNKNOWN;
        Cost large = Cost.UNKNOWN;
        for (int turn = 0; turn < TURNS; turn++) {
            usual = usual.least(measure(usualJob));
            large = large.least(measure(largeJob));
        }
        double time = large.nanos / usual.nanos;
        double memory = large.bytes / usual.bytes;
        String figures = String.format(
                Locale.ROOT,
                "Growth of %s from %,d: CPU time %.1f times %.2f ms, allocation %.1f times %,.0f KB",
                name,
                usualSize,
                time,
                usual.nanos / 1e6,
                memory,
                usual.bytes / 1024);
        System.out.println(figures);
        assertThat(time).as(figures).isLessThan(timeRatio);
        assertThat(memory).as(figures).isLessThan(MOST_LINEAR);
    }

    /** Over all threads, since the engine and templates have their own. */
    private static Cost measure(Runnable job) {
        long startBytes = THREADS.getTotalThreadAllocatedBytes();
        long startNanos = SYSTEM.getProcessCpuTime();
        double runs = 0;
        long nanos;
        do {
            job.run();
            runs++;
            nanos = SYSTEM.getProcessCpuTime() - startNanos;
        } while (nanos < TURN_NANOS);
        return new Cost(nanos / runs, (THREADS.getTotalThreadAllocatedBytes() - startBytes) / runs);
    }
}
