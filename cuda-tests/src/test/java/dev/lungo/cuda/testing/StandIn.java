package dev.lungo.cuda.testing;

import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.link.NativeFunction;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Libraries under NVIDIA's names that run Lungo's kernels on the CPU, and the hooks into them. Their state belongs to the
 * process, so a test that changes it or lets a kernel fault calls {@link #reset()} afterwards. A test that uses a hook
 * carries {@code @Tag("stand-in")}.
 */
public final class StandIn {
    public enum Setting {
        /** As 13000. */
        DRIVER_VERSION("driverVersion"),
        /** As 13000. */
        NVRTC_VERSION("nvrtcVersion"),
        /** As 130100. */
        CUBLAS_LT_VERSION("cublasLtVersion"),
        /** As 130001. */
        CUPTI_VERSION("cuptiVersion"),
        /** As 91900. */
        CUDNN_VERSION("cudnnVersion"),
        /** Of the CUDA that cuDNN was built for, as 13010. */
        CUDNN_CUDA_VERSION("cudnnCudaVersion"),
        /** How many cuDNN's heuristic gives: usually 2, of the 4 that it announces. */
        CUDNN_ENGINES("cudnnEngines"),
        /** What each of cuDNN's plans asks for, and overwrites. */
        CUDNN_WORKSPACE_BYTES("cudnnWorkspaceBytes"),
        /** At 1, cuDNN's first engine is the fastest, and gives wrong numbers. */
        CUDNN_WRONG_ENGINE("cudnnWrongEngine"),
        /** As 22809. */
        NCCL_VERSION("ncclVersion"),
        /** At 1, NCCL's kernels wait until they are aborted, as they do when a link is lost. */
        NCCL_STALLS("ncclStalls"),
        /** At 1, ncclGroupEnd does not return until it is revoked, as when a peer is lost while NCCL connects. */
        NCCL_BLOCKS("ncclBlocks"),
        /** What ncclCommGetAsyncError reports. */
        NCCL_ASYNC_ERROR("ncclAsyncError"),
        /** From 0 to 4, and usually 2. */
        DEVICES("devices"),
        /** The compute capability, as 90. */
        ARCHITECTURE("architecture"),
        PROCESSORS("processors"),
        MEMORY_BYTES("memoryBytes"),
        /** What other processes have left of a device's memory. */
        FREE_BYTES("freeBytes"),
        /** At 1, the heuristic's first offer has id 98, is the fastest, and gives wrong numbers. */
        CUBLAS_LT_WRONG_ALGORITHM("cublasLtWrongAlgorithm"),
        /** At 1, the heuristic's first offer has id 99, and cublasLtMatmul fails with it. */
        CUBLAS_LT_FAILING_ALGORITHM("cublasLtFailingAlgorithm");

        private final String key;

        Setting(String key) {
            this.key = key;
        }
    }

    private enum Hook implements NativeFunction {
        standInSet("pl", 'i'),
        standInFail("pli", 'i'),
        standInCalls("p", 'l'),
        standInLive("p", 'l'),
        standInReset("", 'i');

        private final String parameters;
        private final char result;

        Hook(String parameters, char result) {
            this.parameters = parameters;
            this.result = result;
        }

        @Override
        public String parameters() {
            return parameters;
        }

        @Override
        public char result() {
            return result;
        }
    }

    private static final List<String> KINDS = List.of(
            "allocations",
            "communicators",
            "contexts",
            "events",
            "graphs",
            "libraryObjects",
            "modules",
            "programs",
            "streams");

    private static @Nullable Path folder;
    private static @Nullable Library<Hook> hooks;

    private StandIn() {}

    /** Builds the libraries and prints their folder, which suits {@code LUNGO_CUDA_PATH}. */
    public static void main(String[] arguments) {
        System.out.println(folder());
    }

    /** Holds the libraries, which are built if their sources have changed. */
    public static synchronized Path folder() {
        if (folder == null) {
            folder = StandInBuild.ofThisCheckout().folder();
        }
        return folder;
    }

    public static LibrarySearch libraries() {
        return LibrarySearch.only(List.of(folder()));
    }

    public static void set(Setting setting, long value) {
        call(Hook.standInSet, setting.key, value);
    }

    /** Makes one call do nothing and return this status. The next call is the first. */
    public static void fail(NativeFunction function, int nth, int status) {
        call(Hook.standInFail, function.name(), nth, status);
    }

    /** Since the process began. Launches are calls of cuLaunchKernelEx, and replays those of cuGraphLaunch. */
    public static long calls(NativeFunction function) {
        return call(Hook.standInCalls, function.name());
    }

    /** How many objects of each kind exist. */
    public static Map<String, Long> live() {
        Map<String, Long> counts = new TreeMap<>();
        KINDS.forEach(kind -> counts.put(kind, call(Hook.standInLive, kind)));
        return counts;
    }

    /** Forgets the settings, the planned failures and any fault. Objects and counts stay. */
    public static void reset() {
        hooks().call(Hook.standInReset);
    }

    private static long call(Hook hook, String name, long... others) {
        try (Arena arena = Arena.ofConfined()) {
            long[] arguments = new long[others.length + 1];
            arguments[0] = arena.allocateFrom(name).address();
            System.arraycopy(others, 0, arguments, 1, others.length);
            return hooks().call(hook, arguments);
        }
    }

    private static synchronized Library<Hook> hooks() {
        if (hooks == null) {
            hooks = libraries().open(StandInBuild.GPU, null, "Delete that folder.");
        }
        return hooks;
    }
}
