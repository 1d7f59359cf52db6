package dev.lungo.cuda.driver;

import static dev.lungo.cuda.driver.DriverFunction.cuCtxSetCurrent;
import static dev.lungo.cuda.driver.DriverFunction.cuDevicePrimaryCtxRelease_v2;
import static dev.lungo.cuda.driver.DriverFunction.cuDevicePrimaryCtxRetain;
import static dev.lungo.cuda.driver.DriverFunction.cuMemGetInfo_v2;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cuda.link.CudaException;
import java.lang.foreign.Arena;

/** A hold on a GPU's primary context, which the whole process shares. */
public final class Context implements AutoCloseable {
    private final Driver driver;
    private final Gpu gpu;
    private final long[] handle;

    public Context(Driver driver, Gpu gpu) {
        this.driver = driver;
        this.gpu = gpu;
        handle = new long[] {driver.query(cuDevicePrimaryCtxRetain, gpu.handle())};
    }

    public Gpu gpu() {
        return gpu;
    }

    /** Another hold, for a thread that may outlast this one's owner. */
    public Context again() {
        return new Context(driver, gpu);
    }

    Driver driver() {
        return driver;
    }

    /**
     * Lets this thread use the GPU. The context belongs to the system's thread, which a virtual thread may leave at any
     * time, and without one only some calls fail.
     */
    public void enter() {
        if (Thread.currentThread().isVirtual()) {
            throw new CudaException("Only a platform thread can use the GPU.");
        }
        driver.call(cuCtxSetCurrent, handle);
    }

    /** Enters, for a stretch of work. */
    public GpuUse use() {
        GpuUse use = GpuUse.begin();
        try {
            enter();
            return use;
        } catch (RuntimeException | Error e) {
            use.close();
            throw e;
        }
    }

    public long freeBytes() {
        try (Arena arena = Arena.ofConfined()) {
            return driver.query(cuMemGetInfo_v2, arena.allocate(JAVA_LONG).address());
        }
    }

    @Override
    public void close() {
        driver.release(cuDevicePrimaryCtxRelease_v2, gpu.handle());
    }
}
