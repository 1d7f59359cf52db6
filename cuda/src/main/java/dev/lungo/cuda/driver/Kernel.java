package dev.lungo.cuda.driver;

import static dev.lungo.cuda.driver.DriverFunction.cuFuncSetAttribute;
import static dev.lungo.cuda.driver.DriverFunction.cuModuleGetFunction;
import static dev.lungo.cuda.driver.DriverFunction.cuModuleLoadData;
import static dev.lungo.cuda.driver.DriverFunction.cuModuleUnload;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A compiled kernel on the GPU, with the size of block that it was compiled for. */
public final class Kernel implements AutoCloseable {
    private final Driver driver;
    private final long module;
    final long function;
    final int threads;
    final int sharedBytes;

    /** @param sharedBytes of dynamic shared memory */
    public Kernel(Context context, byte[] cubin, String name, int threads, int sharedBytes) {
        driver = context.driver();
        this.threads = threads;
        this.sharedBytes = sharedBytes;
        try (Arena arena = Arena.ofConfined()) {
            module = driver.query(
                    cuModuleLoadData,
                    arena.allocate(cubin.length, 16)
                            .copyFrom(MemorySegment.ofArray(cubin))
                            .address());
            try {
                function = driver.query(
                        cuModuleGetFunction, module, arena.allocateFrom(name).address());
                driver.call(
                        cuFuncSetAttribute,
                        function,
                        DriverHeader.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                        sharedBytes);
            } catch (RuntimeException e) {
                driver.release(cuModuleUnload, module);
                throw e;
            }
        }
    }

    /** A float as an argument of {@link GpuStream#launch}. */
    public static long bits(float value) {
        return Float.floatToRawIntBits(value);
    }

    @Override
    public void close() {
        driver.release(cuModuleUnload, module);
    }
}
