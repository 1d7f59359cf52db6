package dev.lungo.engine;

import com.sun.management.OperatingSystemMXBean;
import dev.lungo.graph.backend.Backend;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * The memory that a model's weights, step and cache share.
 *
 * @param promisedBytes the part of it that the heap and other models' caches may yet take
 */
public record MemoryBudget(long bytes, long promisedBytes, boolean onGpu) {
    /** For each loaded model on the host, the bytes of its cache that are not yet committed. */
    static final Set<LongSupplier> UNCOMMITTED = ConcurrentHashMap.newKeySet();

    /** For the back end's workspace, its kernels and the libraries that it calls. */
    private static final long GPU_RESERVE_BYTES = 768L << 20;

    private static final long NCCL_RESERVE_BYTES = 1L << 30;

    /** The machine's memory, or its container's limit. */
    public static long hostBytes() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

    static MemoryBudget of(Backend backend) {
        OptionalLong free = backend.freeMemoryBytes();
        return free.isPresent() ? ofGpu(free.getAsLong()) : ofHost();
    }

    /** NCCL's buffers come on top, and partly only with the first step. */
    public static MemoryBudget ofRank(Backend backend) {
        MemoryBudget own = of(backend);
        return own.onGpu ? new MemoryBudget(own.bytes - Math.min(NCCL_RESERVE_BYTES, own.bytes / 4), 0, true) : own;
    }

    private static MemoryBudget ofHost() {
        long promised = Runtime.getRuntime().maxMemory() - Runtime.getRuntime().totalMemory();
        for (LongSupplier cache : UNCOMMITTED) {
            promised += cache.getAsLong();
        }
        return new MemoryBudget(
                HostMemory.availableBytes(Path.of("/")).orElseGet(MemoryBudget::hostBytes), promised, false);
    }

    static MemoryBudget ofGpu(long freeBytes) {
        return new MemoryBudget(freeBytes - Math.min(GPU_RESERVE_BYTES, freeBytes / 4), 0, true);
    }

    /** What an error calls it. */
    String name() {
        return onGpu ? "GPU memory" : "available memory";
    }
}
