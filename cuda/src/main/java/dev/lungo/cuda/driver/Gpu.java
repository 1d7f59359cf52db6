package dev.lungo.cuda.driver;

import static dev.lungo.cuda.driver.DriverFunction.cuDeviceGet;
import static dev.lungo.cuda.driver.DriverFunction.cuDeviceGetAttribute;
import static dev.lungo.cuda.driver.DriverFunction.cuDeviceGetName;
import static dev.lungo.cuda.driver.DriverFunction.cuDeviceTotalMem_v2;

import dev.lungo.cuda.link.CudaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;

/**
 * What a GPU is. Asking takes none of its memory.
 *
 * @param handle the driver's name for it
 * @param architecture its compute capability without the dot, such as 90
 * @param sharedBytes the most shared memory that one block can have
 */
public record Gpu(int handle, String name, int architecture, int processors, int sharedBytes, long memoryBytes) {
    /** Older GPUs have no BF16 matrix instructions. */
    public static final int OLDEST_ARCHITECTURE = 80;

    private static final int NAME_BYTES = 256;

    public static Gpu of(Driver driver, int index) {
        int count = driver.gpuCount();
        if (index >= count) {
            throw new CudaException("There is no cuda:%d: NVIDIA's driver sees %d GPU%s, numbered from 0."
                    .formatted(index, count, count == 1 ? "" : "s"));
        }
        int handle = (int) driver.query(cuDeviceGet, index);
        IntUnaryOperator attribute = name -> (int) driver.query(cuDeviceGetAttribute, name, handle);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(NAME_BYTES + 1);
            driver.call(cuDeviceGetName, name.address(), NAME_BYTES, handle);
            return new Gpu(
                    handle,
                    name.getString(0),
                    10 * attribute.applyAsInt(DriverHeader.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                            + attribute.applyAsInt(DriverHeader.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                    attribute.applyAsInt(DriverHeader.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                    attribute.applyAsInt(DriverHeader.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                    driver.query(cuDeviceTotalMem_v2, handle));
        }
    }

    public String capability() {
        return architecture / 10 + "." + architecture % 10;
    }

    public void requireSupported() {
        if (architecture < OLDEST_ARCHITECTURE) {
            throw new CudaException(
                    "The %s has compute capability %s, but Lungo needs 8.0 or later.".formatted(name, capability()));
        }
    }

    /** Whether a kernel can start while the one before it in the stream is still running. */
    boolean overlapsLaunches() {
        return architecture >= 90;
    }
}
