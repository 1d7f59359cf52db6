package dev.lungo.runtime.profiler;

import java.util.Locale;

/** The kinds of event in a trace. Readers know the first ones by these names, whatever the device. More may be added. */
public enum Category {
    CPU_OP,
    USER_ANNOTATION,
    CPU_INSTANT_EVENT,
    /** A launch, or another call to a device's runtime. */
    CUDA_RUNTIME,
    CUDA_DRIVER,
    KERNEL,
    GPU_MEMCPY,
    GPU_MEMSET,
    CUDA_SYNC,
    GPU_USER_ANNOTATION,
    OVERHEAD,
    /** The spans that cover each thread's operations, and their work on devices. */
    TRACE,
    /** The arrows from launches to their work. */
    AC2G,
    /** What {@link Profiler#activity} records. */
    ACTIVITY,
    /** Pauses of the garbage collector, and compilations. */
    JVM;

    private final String label = name().equals("TRACE") ? "Trace" : name().toLowerCase(Locale.ROOT);

    String label() {
        return label;
    }

    boolean needsDevice() {
        return compareTo(CUDA_RUNTIME) >= 0 && compareTo(OVERHEAD) <= 0;
    }
}
