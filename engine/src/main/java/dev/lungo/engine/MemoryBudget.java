package dev.lungo.engine;

import com.sun.management.OperatingSystemMXBean;
import dev.lungo.graph.backend.Backend;
import java.lang.management.ManagementFactory;
import java.util.OptionalLong;

/** The memory that a model's weights, step and cache share. */
public record MemoryBudget(long bytes, boolean onGpu) {
    /** For the back end's workspace, its kernels and the libraries that it calls. */
    private static final long GPU_RESERVE_BYTES = 768L << 20;

    /** The machine's memory, or its container's limit. */
    public static long hostBytes() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

    static MemoryBudget of(Backend backend) {
        OptionalLong free = backend.freeMemoryBytes();
        return free.isPresent() ? ofGpu(free.getAsLong()) : new MemoryBudget(hostBytes(), false);
    }

    static MemoryBudget ofGpu(long freeBytes) {
        return new MemoryBudget(freeBytes - Math.min(GPU_RESERVE_BYTES, freeBytes / 4), true);
    }

    /** What an error calls it. */
    String name() {
        return onGpu ? "GPU memory" : "memory";
    }
}
