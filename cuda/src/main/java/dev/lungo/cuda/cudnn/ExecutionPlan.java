package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendExecute;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnSetStream;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_ENGINEHEUR_MODE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_ENGINEHEUR_RESULTS;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_EXECUTION_PLAN_HANDLE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATIONGRAPH_HANDLE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATIONGRAPH_OPS;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_VARIANT_PACK_WORKSPACE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_ENGINECFG_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_HEUR_MODE_A;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_HANDLE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_HEUR_MODE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_INT64;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_VOID_PTR;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cuda.cudnn.Descriptors.Descriptor;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.link.CudaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** One engine's kernels for a graph. It can be captured once it has run outside a capture. */
public final class ExecutionPlan {
    private final CudnnLibrary library;
    private final long handle;
    private final AttentionGraph graph;
    private final Descriptors descriptors;
    private final Descriptor plan;
    private final long workspaceBytes;

    /** @param describe makes the plan's descriptor, unfinished */
    private ExecutionPlan(
            CudnnLibrary library, long handle, AttentionGraph graph, Function<Descriptors, Descriptor> describe) {
        this.library = library;
        this.handle = handle;
        this.graph = graph;
        descriptors = new Descriptors(library);
        try {
            plan = describe.apply(descriptors).finish();
            workspaceBytes = plan.getLong(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
        } catch (RuntimeException | Error e) {
            descriptors.close();
            throw e;
        }
    }

    /**
     * Takes up to a second.
     *
     * @param rank of the engine in the library's own order, from 1
     */
    static ExecutionPlan build(CudnnLibrary library, long handle, AttentionGraph graph, int rank) {
        return new ExecutionPlan(library, handle, graph, descriptors -> {
            GraphBuilder builder = new GraphBuilder(descriptors);
            graph.write(builder);
            List<Descriptor> engines = engines(descriptors, handle, builder.operations(), graph::toString);
            if (engines.size() < rank) {
                throw new CudaException("cuDNN %s has no engine of rank %d for %s: it offers %d (%s)."
                        .formatted(library.version(), rank, graph, engines.size(), library.lastReason()));
            }
            return descriptors
                    .create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, () -> "rank " + rank + ", " + graph)
                    .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle)
                    .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engines.get(rank - 1));
        });
    }

    /** Takes milliseconds. */
    static ExecutionPlan restore(CudnnLibrary library, long handle, AttentionGraph graph, byte[] serialised) {
        return new ExecutionPlan(
                library,
                handle,
                graph,
                descriptors -> descriptors
                        .create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, () -> "restored, " + graph)
                        .setText(CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION, serialised)
                        .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle));
    }

    public long workspaceBytes() {
        return workspaceBytes;
    }

    /** No slot of a page in the table may hold NaN or infinity, even beyond the length: an engine multiplies it by zero. */
    public void enqueue(GpuStream stream, AttentionGraph.Addresses at, float scale) {
        try (Arena arena = Arena.ofConfined();
                Descriptors forCall = new Descriptors(library)) {
            ToLongFunction<Operand> address = operand -> switch (operand) {
                case QUERIES -> at.queries();
                case KEYS -> at.keys();
                case VALUES -> at.values();
                case OUTPUT -> at.output();
                case KEY_PAGES, VALUE_PAGES -> at.pageTable();
                case QUERY_COUNT -> at.queryCount();
                case KEY_COUNT -> at.keyCount();
                case SCALE -> scalar(arena, scale);
                case PADDING_SCORE, FUTURE_SCORE -> scalar(arena, Float.NEGATIVE_INFINITY);
            };
            List<Operand> operands = Stream.of(Operand.values())
                    .filter(operand -> operand != Operand.FUTURE_SCORE || graph.needsCausalMask())
                    .toList();
            Descriptor pack = forCall.create(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, graph::toString)
                    .set(
                            CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS,
                            CUDNN_TYPE_INT64,
                            operands.stream().mapToLong(Operand::id).toArray())
                    .set(
                            CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS,
                            CUDNN_TYPE_VOID_PTR,
                            operands.stream().mapToLong(address).toArray())
                    .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, at.workspace())
                    .finish();
            library.call(cudnnSetStream, plan::toString, handle, stream.lend());
            library.call(cudnnBackendExecute, plan::toString, handle, plan.handle(), pack.handle());
        }
    }

    byte[] serialise() {
        return plan.getText(CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION);
    }

    void close() {
        descriptors.close();
    }

    /** The best first. */
    static List<Descriptor> engines(
            Descriptors descriptors, long handle, List<Descriptor> operations, Supplier<String> role) {
        Descriptor whole = descriptors
                .create(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, role)
                .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operations.toArray(Descriptor[]::new))
                .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
                .finish();
        return descriptors
                .create(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, role)
                .set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, whole)
                .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODE_A)
                .finish()
                .getAll(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    }

    /** Aligned as its tensor promises. */
    private static long scalar(Arena arena, float value) {
        MemorySegment memory = arena.allocate(Float.BYTES, GraphBuilder.ALIGNMENT);
        memory.set(JAVA_FLOAT, 0, value);
        return memory.address();
    }
}
