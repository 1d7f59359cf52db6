package dev.lungo.cuda.driver;

import static dev.lungo.cuda.driver.DriverFunction.cuDeviceGetCount;
import static dev.lungo.cuda.driver.DriverFunction.cuDriverGetVersion;
import static dev.lungo.cuda.driver.DriverFunction.cuGetErrorName;
import static dev.lungo.cuda.driver.DriverFunction.cuGetErrorString;
import static dev.lungo.cuda.driver.DriverFunction.cuInit;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.link.Log;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/** NVIDIA's driver, initialised. Every call's return code is checked here. */
public final class Driver {
    /** The major version of CUDA whose structs and constants Lungo knows. A later driver still serves it. */
    public static final int MAJOR = 13;

    private final Library<DriverFunction> library;
    private final int version;

    /** @throws CudaException if there is no driver, or it cannot be used */
    public Driver(LibrarySearch search) {
        library = search.openDriver("libcuda.so.1", "It is part of NVIDIA's driver: install version 580 or later.");
        version = (int) query(cuDriverGetVersion);
        if (version < MAJOR * 1000) {
            throw new CudaException(
                    "NVIDIA's driver offers CUDA %s, but Lungo needs CUDA %d. Install driver 580 or later."
                            .formatted(version(), MAJOR));
        }
        long status = library.call(cuInit, 0);
        if (status == DriverHeader.CUDA_ERROR_NO_DEVICE) {
            throw new CudaException("NVIDIA's driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
        }
        check(cuInit, status);
    }

    /** Of CUDA, such as 13.0. */
    public String version() {
        return version / 1000 + "." + version % 1000 / 10;
    }

    public int gpuCount() {
        return (int) query(cuDeviceGetCount);
    }

    void call(DriverFunction function, long... arguments) {
        check(function, library.call(function, arguments));
    }

    /** Calls a function whose first parameter points to its answer. */
    long query(DriverFunction function, long... others) {
        return library.query(function, status -> check(function, status), others);
    }

    /** As {@link #query}, with the caller's own words for a lack of memory. */
    long allocate(DriverFunction function, Supplier<String> shortage, long... others) {
        return library.query(
                function,
                status -> {
                    if (status == DriverHeader.CUDA_ERROR_OUT_OF_MEMORY) {
                        throw new CudaException(shortage.get());
                    }
                    check(function, status);
                },
                others);
    }

    /** For a caller that has a better answer to some code than {@link #check}. */
    long status(DriverFunction function, long... arguments) {
        return library.call(function, arguments);
    }

    /** Gives something back. A failure is only logged: it must not hide the fault that caused it, or stop the rest. */
    void release(DriverFunction function, long handle) {
        long status = library.call(function, handle);
        if (isFatal(status)) {
            Log.debug(failure(function, status));
        } else if (status != DriverHeader.CUDA_SUCCESS) {
            Log.warn(failure(function, status));
        }
    }

    void check(DriverFunction function, long status) {
        if (status != DriverHeader.CUDA_SUCCESS) {
            throw new CudaException(failure(function, status));
        }
    }

    private String failure(DriverFunction function, long status) {
        String remedy = status == DriverHeader.CUDA_ERROR_OUT_OF_MEMORY
                ? " Free some of the GPU's memory, or ask for a shorter context."
                : isFatal(status) ? " This process cannot use the GPU again: restart it." : "";
        return "%s failed with %s (%d): %s.%s"
                .formatted(
                        function, describe(cuGetErrorName, status), status, describe(cuGetErrorString, status), remedy);
    }

    /** A kernel faulted, after which every call in the process fails. */
    private static boolean isFatal(long status) {
        return status == DriverHeader.CUDA_ERROR_ILLEGAL_ADDRESS
                || (status >= DriverHeader.CUDA_ERROR_HARDWARE_STACK_ERROR
                        && status <= DriverHeader.CUDA_ERROR_LAUNCH_FAILED);
    }

    private String describe(DriverFunction describer, long status) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(JAVA_LONG);
            return library.call(describer, status, text.address()) == DriverHeader.CUDA_SUCCESS
                    ? Library.text(text.get(JAVA_LONG, 0))
                    : "an unknown error";
        }
    }
}
