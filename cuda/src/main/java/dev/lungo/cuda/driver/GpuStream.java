package dev.lungo.cuda.driver;

import static dev.lungo.cuda.driver.DriverFunction.cuGraphDestroy;
import static dev.lungo.cuda.driver.DriverFunction.cuGraphInstantiateWithFlags;
import static dev.lungo.cuda.driver.DriverFunction.cuGraphLaunch;
import static dev.lungo.cuda.driver.DriverFunction.cuLaunchKernelEx;
import static dev.lungo.cuda.driver.DriverFunction.cuMemcpyDtoHAsync_v2;
import static dev.lungo.cuda.driver.DriverFunction.cuMemcpyHtoDAsync_v2;
import static dev.lungo.cuda.driver.DriverFunction.cuMemsetD32Async;
import static dev.lungo.cuda.driver.DriverFunction.cuStreamBeginCapture_v2;
import static dev.lungo.cuda.driver.DriverFunction.cuStreamCreate;
import static dev.lungo.cuda.driver.DriverFunction.cuStreamDestroy_v2;
import static dev.lungo.cuda.driver.DriverFunction.cuStreamEndCapture;
import static dev.lungo.cuda.driver.DriverFunction.cuStreamSynchronize;
import static dev.lungo.cuda.driver.DriverHeader.CUlaunchAttribute;
import static dev.lungo.cuda.driver.DriverHeader.CUlaunchConfig;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cuda.link.Structs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A queue of work for the GPU. One thread at a time uses it, after {@link Context#enter()}. */
public final class GpuStream implements AutoCloseable {
    private static final int MAX_ARGUMENTS = 32;
    private static final long GRID = Structs.offset(CUlaunchConfig, "gridDimX");
    private static final long BLOCK = Structs.offset(CUlaunchConfig, "blockDimX");
    private static final long SHARED_BYTES = Structs.offset(CUlaunchConfig, "sharedMemBytes");
    private static final long ATTRIBUTE_COUNT = Structs.offset(CUlaunchConfig, "numAttrs");

    private final Driver driver;
    private final boolean overlaps;
    private final long handle;
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment config = arena.allocate(CUlaunchConfig);
    private final MemorySegment values = arena.allocate(JAVA_LONG, MAX_ARGUMENTS);
    private final MemorySegment pointers = arena.allocate(JAVA_LONG, MAX_ARGUMENTS);

    // Kept, so that a replayed step allocates nothing.
    private final long[] one;
    private final long[] two = new long[2];
    private final long[] four = new long[4];

    private boolean followsKernel;

    public GpuStream(Context context) {
        driver = context.driver();
        overlaps = context.gpu().overlapsLaunches() && !"false".equals(System.getProperty("lungo.cuda.overlap"));
        handle = driver.query(cuStreamCreate, DriverHeader.CU_STREAM_NON_BLOCKING);
        one = new long[] {handle};
        for (int i = 0; i < MAX_ARGUMENTS; i++) {
            pointers.setAtIndex(JAVA_LONG, i, values.address() + 8L * i);
        }
        MemorySegment overlap = arena.allocate(CUlaunchAttribute);
        overlap.set(JAVA_INT, 0, DriverHeader.CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
        overlap.set(JAVA_INT, Structs.offset(CUlaunchAttribute, "value"), 1);
        config.set(JAVA_INT, BLOCK + 4, 1);
        config.set(JAVA_INT, BLOCK + 8, 1);
        config.set(JAVA_LONG, Structs.offset(CUlaunchConfig, "hStream"), handle);
        config.set(JAVA_LONG, Structs.offset(CUlaunchConfig, "attrs"), overlap.address());
    }

    /** For a library that is about to add work of its own. */
    public long lend() {
        followsKernel = false;
        return handle;
    }

    /**
     * Where the GPU allows, the kernel starts before the one in front has ended, and waits for it in {@code
     * awaitInputs()}.
     *
     * @param arguments one for each parameter: the driver takes the low half for one of 32 bits
     */
    public void launch(Kernel kernel, Grid grid, long... arguments) {
        MemorySegment.copy(arguments, 0, values, JAVA_LONG, 0, arguments.length);
        config.set(JAVA_INT, GRID, grid.x());
        config.set(JAVA_INT, GRID + 4, grid.y());
        config.set(JAVA_INT, GRID + 8, grid.z());
        config.set(JAVA_INT, BLOCK, kernel.threads);
        config.set(JAVA_INT, SHARED_BYTES, kernel.sharedBytes);
        config.set(JAVA_INT, ATTRIBUTE_COUNT, overlaps && followsKernel ? 1 : 0);
        call(cuLaunchKernelEx, config.address(), kernel.function, pointers.address(), 0);
        followsKernel = true;
    }

    /** The source must stay as it is until {@link #synchronize()}. */
    public void upload(long destination, MemorySegment pinned, long bytes) {
        Objects.checkFromIndexSize(0, bytes, pinned.byteSize());
        call(cuMemcpyHtoDAsync_v2, destination, pinned.address(), bytes, lend());
    }

    public void download(MemorySegment pinned, long source, long bytes) {
        Objects.checkFromIndexSize(0, bytes, pinned.byteSize());
        call(cuMemcpyDtoHAsync_v2, pinned.address(), source, bytes, lend());
    }

    /** Repeats a word over a multiple of four bytes. */
    public void fill(long destination, long bytes, int word) {
        call(cuMemsetD32Async, destination, word, bytes / 4, lend());
    }

    /** Moves the event to the end of the work so far. */
    public void mark(Event event) {
        driver.call(DriverFunction.cuEventRecord, event.handle, lend());
    }

    /** Later work waits for what lay before the event's latest mark. Waiting for a captured mark joins that capture. */
    public void follow(Event event) {
        driver.call(DriverFunction.cuStreamWaitEvent, lend(), event.handle, 0);
    }

    public void synchronize() {
        followsKernel = false;
        driver.call(cuStreamSynchronize, one);
    }

    /** Records work without running it. It must have run once before, so that no library has anything to set up. */
    public CapturedGraph capture(Runnable enqueue) {
        // In the global mode, any other thread's allocation would fail and spoil the capture.
        driver.call(cuStreamBeginCapture_v2, lend(), DriverHeader.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
        try (Arena local = Arena.ofConfined()) {
            MemorySegment graph = local.allocate(JAVA_LONG);
            try {
                long status;
                try {
                    enqueue.run();
                } finally {
                    status = driver.status(cuStreamEndCapture, lend(), graph.address());
                }
                driver.check(cuStreamEndCapture, status);
                return new CapturedGraph(driver, driver.query(cuGraphInstantiateWithFlags, graph.get(JAVA_LONG, 0), 0));
            } finally {
                if (graph.get(JAVA_LONG, 0) != 0) {
                    driver.release(cuGraphDestroy, graph.get(JAVA_LONG, 0));
                }
            }
        }
    }

    /** How many nodes the running capture has so far. Only traces need it, so a failure gives 0. */
    public int capturedNodes() {
        try (Arena local = Arena.ofConfined()) {
            MemorySegment state = local.allocate(JAVA_INT);
            MemorySegment graph = local.allocate(JAVA_LONG);
            MemorySegment count = local.allocate(JAVA_LONG);
            boolean known = driver.status(
                                    DriverFunction.cuStreamGetCaptureInfo_v3,
                                    handle,
                                    state.address(),
                                    0,
                                    graph.address(),
                                    0,
                                    0,
                                    0)
                            == DriverHeader.CUDA_SUCCESS
                    && driver.status(DriverFunction.cuGraphGetNodes, graph.get(JAVA_LONG, 0), 0, count.address())
                            == DriverHeader.CUDA_SUCCESS;
            return known ? (int) count.get(JAVA_LONG, 0) : 0;
        }
    }

    public void replay(CapturedGraph graph) {
        two[0] = graph.handle;
        two[1] = lend();
        driver.call(cuGraphLaunch, two);
    }

    /** Waits for its work, so that memory can be freed afterwards. Does not throw. */
    public void drain() {
        driver.release(cuStreamSynchronize, handle);
    }

    @Override
    public void close() {
        drain();
        driver.release(cuStreamDestroy_v2, handle);
    }

    private void call(DriverFunction function, long first, long second, long third, long fourth) {
        four[0] = first;
        four[1] = second;
        four[2] = third;
        four[3] = fourth;
        driver.call(function, four);
    }
}
