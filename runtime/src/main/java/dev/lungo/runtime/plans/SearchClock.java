package dev.lungo.runtime.plans;

/** What a search measures with. Replace it to time on a device, or in a test. */
public interface SearchClock {
    /** Like {@link System#nanoTime}. */
    long nanos();

    /** A count that grows with each pause of the garbage collector. A sample during which it changes is discarded. */
    long pauses();
}
