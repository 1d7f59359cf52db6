package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnGetCudartVersion;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnGetErrorString;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnGetLastErrorString;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnGetVersion;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_STATUS_SUCCESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.link.Log;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.function.Supplier;

/** The open library, of a version that Lungo knows. Needs no GPU. Every call's status is checked here. */
final class CudnnLibrary {
    private static final String REMEDY =
            "Install cuDNN 9.14 or a later 9 for CUDA 13, for example with 'pip install nvidia-cudnn-cu13==9.*'.";
    private static final int MAJOR = 9;
    /** The oldest on which the paged graph is known to run. */
    private static final int OLDEST = 91_400;

    private static final int REASON_BYTES = 4096;

    private final Library<CudnnFunction> library;
    private final long version;

    /** @throws CudaException if it is missing, or of a version that Lungo does not know */
    CudnnLibrary(LibrarySearch search) {
        library = search.open(Cudnn.SONAME, null, REMEDY);
        // The first call would load this part too, but would abort the process if that failed.
        search.open("libcudnn_graph.so." + MAJOR, null, REMEDY);
        version = library.call(cudnnGetVersion);
        if (version / 10_000 != MAJOR) {
            throw refusal("which Lungo does not know");
        }
        if (version < OLDEST) {
            throw refusal("which is too old for Lungo's paged attention");
        }
        long cuda = library.call(cudnnGetCudartVersion) / 1000;
        if (cuda != Driver.MAJOR) {
            throw refusal("built for CUDA " + cuda);
        }
    }

    String version() {
        return Library.dottedVersion(version);
    }

    String location() {
        return library.location();
    }

    /** @param subject what the call was about, for the error */
    void call(CudnnFunction function, Supplier<String> subject, long... arguments) {
        long status = library.call(function, arguments);
        if (status != CUDNN_STATUS_SUCCESS) {
            throw new CudaException(failure(function, subject.get(), status));
        }
    }

    /** Calls a function whose last parameter points to the handle that it makes, and gives that. */
    long create(CudnnFunction function, Supplier<String> subject, long... others) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment handle = arena.allocate(JAVA_LONG);
            long[] arguments = Arrays.copyOf(others, others.length + 1);
            arguments[others.length] = handle.address();
            call(function, subject, arguments);
            return handle.get(JAVA_LONG, 0);
        }
    }

    /** Gives something back. A failure is only logged: it must not hide the fault that caused it, or stop the rest. */
    void release(CudnnFunction function, Supplier<String> subject, long handle) {
        long status = library.call(function, handle);
        if (status != CUDNN_STATUS_SUCCESS) {
            Log.warn(failure(function, subject.get(), status));
        }
    }

    /** Why the library last refused something on this thread, in one line. */
    String lastReason() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(REASON_BYTES + 1);
            library.call(cudnnGetLastErrorString, text.address(), REASON_BYTES);
            String reason = text.getString(0).strip().replaceAll("\\s+", " ");
            return reason.isEmpty() ? "no reason given" : reason;
        }
    }

    /** The name of a constant in {@link CudnnHeader}. Slow, and meant for errors. */
    static String nameOf(String prefix, int value) {
        try {
            for (Field field : CudnnHeader.class.getFields()) {
                if (field.getName().startsWith(prefix) && field.getInt(null) == value) {
                    return field.getName();
                }
            }
            return prefix + value;
        } catch (IllegalAccessException e) {
            throw new LinkageError("The header's constants are public.", e);
        }
    }

    private String failure(CudnnFunction function, String subject, long status) {
        String reason = lastReason();
        return "%s of cuDNN %s failed for %s with %s (%d): %s"
                .formatted(
                        function,
                        version(),
                        subject,
                        Library.text(library.call(cudnnGetErrorString, status)),
                        status,
                        reason);
    }

    private CudaException refusal(String problem) {
        return new CudaException("%s is cuDNN %s, %s. %s".formatted(location(), version(), problem, REMEDY));
    }
}
