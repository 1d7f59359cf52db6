package dev.lungo.cuda.driver;

import static dev.lungo.cuda.driver.DriverFunction.cuMemAlloc_v2;
import static dev.lungo.cuda.driver.DriverFunction.cuMemFreeHost;
import static dev.lungo.cuda.driver.DriverFunction.cuMemFree_v2;
import static dev.lungo.cuda.driver.DriverFunction.cuMemHostAlloc;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Allocations that are freed together, once no stream uses them. For one thread at a time. */
public final class Memory implements AutoCloseable {
    /** Of every allocation on the GPU, and what cuBLASLt's fastest algorithms ask of their operands. */
    public static final int ALIGNMENT = 256;

    private final Context context;
    private final List<Long> onDevice = new ArrayList<>();
    private final List<Long> onHost = new ArrayList<>();
    private final Arena views = Arena.ofShared();

    public Memory(Context context) {
        this.context = context;
    }

    public static long aligned(long bytes) {
        return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
    }

    /**
     * An address on the GPU, of bytes that hold anything.
     *
     * @param purpose completes "no memory for"
     */
    public long allocate(long bytes, String purpose) {
        Supplier<String> shortage = () ->
                "The %s has no memory for %s: at least another %,d MB are needed and %,d MB are free. Use a more quantised model, a shorter context or fewer step-tokens."
                        .formatted(
                                context.gpu().name(), purpose, Math.ceilDiv(bytes, 1 << 20), context.freeBytes() >> 20);
        onDevice.add(context.driver().allocate(cuMemAlloc_v2, shortage, aligned(Math.max(1, bytes))));
        return onDevice.getLast();
    }

    /** Host memory that the GPU copies at full speed, and that kernels can reach at the same address. */
    public MemorySegment pinned(long bytes) {
        Supplier<String> shortage =
                () -> "NVIDIA's driver cannot pin %,d MB of the host's memory. Free some of it, and try again."
                        .formatted(Math.ceilDiv(bytes, 1 << 20));
        onHost.add(context.driver().allocate(cuMemHostAlloc, shortage, Math.max(1, bytes), 0));
        return MemorySegment.ofAddress(onHost.getLast()).reinterpret(bytes, views, null);
    }

    @Override
    public void close() {
        views.close();
        onDevice.forEach(address -> context.driver().release(cuMemFree_v2, address));
        onHost.forEach(address -> context.driver().release(cuMemFreeHost, address));
    }
}
