package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnCreate;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnDestroy;

import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.link.Log;
import dev.lungo.cuda.nvrtc.DiskCache;
import dev.lungo.runtime.plans.PlanStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A handle of NVIDIA's library of fused kernels, with its plans. Make it and use it on a thread that has entered a context. */
public final class Cudnn implements AutoCloseable {
    public static final String SONAME = "libcudnn.so.9";

    private static final String FILE_LABEL = "attention";

    private record Choice(AttentionGraph graph, int rank) {}

    private final CudnnLibrary library;
    private final Gpu gpu;
    private final DiskCache kept;
    private final long handle;
    private final Map<Choice, ExecutionPlan> plans = new HashMap<>();

    /**
     * @param kept holds serialised plans from one start to the next
     * @throws CudaException if the library is missing, or of a version that Lungo does not know
     */
    public Cudnn(LibrarySearch search, Gpu gpu, DiskCache kept) {
        library = new CudnnLibrary(search);
        this.gpu = gpu;
        this.kept = kept;
        handle = library.create(cudnnCreate, gpu::name);
    }

    /** Whether there is a file to open, and the user has not switched it off. Opens nothing. */
    public static boolean isInstalled(LibrarySearch search) {
        return search.has(SONAME) && !"false".equals(System.getProperty("lungo.cuda.cudnn"));
    }

    /** The library's version and place. Needs no GPU. */
    public static String describe(LibrarySearch search) {
        CudnnLibrary library = new CudnnLibrary(search);
        return library.version() + ", " + library.location();
    }

    /** The plans that go with a store lie in a folder beside its file. Without a store none is kept. */
    public static DiskCache keptBeside(@Nullable PlanStore store) {
        return new DiskCache(
                store == null ? null : store.file().resolveSibling(store.file().getFileName() + ".cudnn"));
    }

    /**
     * Valid until this closes. Not during a capture.
     *
     * @param rank of the engine in the library's own order, from 1
     * @throws CudaException if the library has no such engine for the graph
     */
    public ExecutionPlan plan(AttentionGraph graph, int rank) {
        return plans.computeIfAbsent(new Choice(graph, rank), _ -> restoreOrBuild(graph, rank));
    }

    @Override
    public void close() {
        plans.values().forEach(ExecutionPlan::close);
        library.release(cudnnDestroy, gpu::name, handle);
    }

    private ExecutionPlan restoreOrBuild(AttentionGraph graph, int rank) {
        String key = List.of(
                        library.version(),
                        Driver.MAJOR,
                        gpu.name(),
                        gpu.architecture(),
                        gpu.processors(),
                        graph.fingerprint(),
                        rank)
                .toString();
        byte[] serialised = kept.read(FILE_LABEL, key);
        if (serialised != null) {
            try {
                return ExecutionPlan.restore(library, handle, graph, serialised);
            } catch (CudaException e) {
                Log.warn("A kept plan cannot be restored, and is built again. " + e.getMessage());
            }
        }
        ExecutionPlan plan = ExecutionPlan.build(library, handle, graph, rank);
        try {
            kept.write(FILE_LABEL, key, plan.serialise());
        } catch (CudaException e) {
            Log.warn("A plan cannot be kept, so every start builds it. " + e.getMessage());
        }
        return plan;
    }
}
