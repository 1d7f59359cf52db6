package dev.lungo.cuda.cublas;

import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtDestroy;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtGetStatusName;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtGetVersion;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmul;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulAlgoConfigGetAttribute;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulAlgoGetHeuristic;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulDescCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulDescDestroy;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulDescSetAttribute;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulPreferenceCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulPreferenceDestroy;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulPreferenceSetAttribute;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatrixLayoutCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatrixLayoutDestroy;
import static dev.lungo.cuda.cublas.CublasLtHeader.cublasLtMatmulHeuristicResult_t;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.link.Log;
import dev.lungo.cuda.link.Structs;
import dev.lungo.cuda.work.Workspace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntUnaryOperator;

/** A handle of NVIDIA's library of matrix products. Make it and use it on a thread that has entered a context. */
public final class CublasLt implements AutoCloseable {
    public static final String SONAME = "libcublasLt.so." + Driver.MAJOR;

    private static final String REMEDY = "Install cuBLAS 13, for example with 'pip install nvidia-cublas==13.*'.";

    /**
     * One of the library's ways to do a product.
     *
     * @param name stays the same for one version of the library
     * @param opaque what the library knows it by
     */
    public record Algorithm(String name, long[] opaque, long workspaceBytes) {}

    /** The addresses for one {@link Matmul}; {@code added} is 0 if there is nothing to add. */
    public record Addresses(long weights, long input, long added, long output, long workspace) {}

    /** The handles of one call's descriptors. */
    private record Described(long operation, long weights, long input, long residual, long output) {}

    private final Library<CublasLtFunction> library;
    private final long handle;

    /** @throws CudaException if the library is missing, or of a version that Lungo does not know */
    public CublasLt(LibrarySearch search) {
        library = open(search);
        handle = create(cublasLtCreate);
    }

    /** The library's version and place. Needs no GPU. */
    public static String describe(LibrarySearch search) {
        Library<CublasLtFunction> library = open(search);
        return version(library) + ", " + library.location();
    }

    /**
     * The library's favourites, best first. Perhaps none.
     *
     * @param unsplit whether to leave out those that split the inputs, which sum in another order than our kernels
     */
    public List<Algorithm> suggest(Matmul matmul, int most, long workspaceBytes, boolean unsplit) {
        try (Descriptors with = new Descriptors()) {
            long preference = with.own(create(cublasLtMatmulPreferenceCreate), cublasLtMatmulPreferenceDestroy);
            with.set(
                    cublasLtMatmulPreferenceSetAttribute,
                    preference,
                    CublasLtHeader.CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                    workspaceBytes,
                    8);
            if (unsplit) {
                with.set(
                        cublasLtMatmulPreferenceSetAttribute,
                        preference,
                        CublasLtHeader.CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                        0,
                        4);
            }
            // Only its alignment matters here.
            Described described = with.describe(matmul, Memory.ALIGNMENT);
            MemorySegment results = with.arena.allocate(cublasLtMatmulHeuristicResult_t, most);
            MemorySegment count = with.arena.allocate(JAVA_INT);
            long status = library.call(
                    cublasLtMatmulAlgoGetHeuristic,
                    handle,
                    described.operation(),
                    described.weights(),
                    described.input(),
                    described.residual(),
                    described.output(),
                    preference,
                    most,
                    results.address(),
                    count.address());
            if (status == CublasLtHeader.CUBLAS_STATUS_NOT_SUPPORTED) {
                return List.of();
            }
            check(cublasLtMatmulAlgoGetHeuristic, status);
            return results.elements(cublasLtMatmulHeuristicResult_t)
                    .limit(count.get(JAVA_INT, 0))
                    .filter(result -> result.get(JAVA_INT, Structs.offset(cublasLtMatmulHeuristicResult_t, "state"))
                            == CublasLtHeader.CUBLAS_STATUS_SUCCESS)
                    .map(result -> algorithm(result, with.arena))
                    .toList();
        }
    }

    public void enqueue(GpuStream stream, Matmul matmul, Algorithm algorithm, Addresses at) {
        try (Descriptors with = new Descriptors()) {
            boolean residual = matmul.added() == Matmul.Added.RESIDUAL;
            Described described = with.describe(matmul, at.added());
            long factors =
                    with.arena.allocateFrom(JAVA_FLOAT, 1, residual ? 1 : 0).address();
            call(
                    cublasLtMatmul,
                    handle,
                    described.operation(),
                    factors,
                    at.weights(),
                    described.weights(),
                    at.input(),
                    described.input(),
                    factors + 4,
                    residual ? at.added() : at.output(),
                    described.residual(),
                    at.output(),
                    described.output(),
                    with.arena.allocateFrom(JAVA_LONG, algorithm.opaque()).address(),
                    at.workspace(),
                    Workspace.BASE_BYTES,
                    stream.lend());
        }
    }

    @Override
    public void close() {
        long status = library.call(cublasLtDestroy, handle);
        if (status != CublasLtHeader.CUBLAS_STATUS_SUCCESS) {
            Log.warn(failure(cublasLtDestroy, status));
        }
    }

    /** The library's descriptions of one call. They live on the host, and it copies what it needs. */
    private final class Descriptors implements AutoCloseable {
        final Arena arena = Arena.ofConfined();
        private final List<Runnable> endings = new ArrayList<>();

        Described describe(Matmul m, long bias) {
            long operation = own(
                    create(cublasLtMatmulDescCreate, CublasLtHeader.CUBLAS_COMPUTE_32F, CublasLtHeader.CUDA_R_32F),
                    cublasLtMatmulDescDestroy);
            set(
                    cublasLtMatmulDescSetAttribute,
                    operation,
                    CublasLtHeader.CUBLASLT_MATMUL_DESC_TRANSA,
                    CublasLtHeader.CUBLAS_OP_T,
                    4);
            if (m.added() == Matmul.Added.BIAS) {
                set(
                        cublasLtMatmulDescSetAttribute,
                        operation,
                        CublasLtHeader.CUBLASLT_MATMUL_DESC_EPILOGUE,
                        CublasLtHeader.CUBLASLT_EPILOGUE_BIAS,
                        4);
                set(
                        cublasLtMatmulDescSetAttribute,
                        operation,
                        CublasLtHeader.CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                        bias,
                        8);
            }
            int type = m.bfloat() ? CublasLtHeader.CUDA_R_16BF : CublasLtHeader.CUDA_R_32F;
            // The library's matrices lie column by column, so each of our rows is one of its columns.
            return new Described(
                    operation,
                    layout(type, m.inputs(), m.outputs(), m.inputs()),
                    layout(type, m.inputs(), m.tokens(), m.inputs()),
                    layout(CublasLtHeader.CUDA_R_32F, m.outputs(), m.tokens(), m.addedStride()),
                    layout(CublasLtHeader.CUDA_R_32F, m.outputs(), m.tokens(), m.outputStride()));
        }

        long own(long descriptor, CublasLtFunction destroy) {
            endings.add(() -> call(destroy, descriptor));
            return descriptor;
        }

        void set(CublasLtFunction setter, long descriptor, int attribute, long value, int bytes) {
            call(
                    setter,
                    descriptor,
                    attribute,
                    arena.allocateFrom(JAVA_LONG, value).address(),
                    bytes);
        }

        private long layout(int type, int rows, int columns, int stride) {
            return own(create(cublasLtMatrixLayoutCreate, type, rows, columns, stride), cublasLtMatrixLayoutDestroy);
        }

        @Override
        public void close() {
            arena.close();
            endings.forEach(Runnable::run);
        }
    }

    private Algorithm algorithm(MemorySegment result, Arena arena) {
        IntUnaryOperator setting = attribute -> {
            MemorySegment answer = arena.allocate(JAVA_LONG, 2);
            call(
                    cublasLtMatmulAlgoConfigGetAttribute,
                    result.address(),
                    attribute,
                    answer.address(),
                    4,
                    answer.address() + 8);
            return answer.get(JAVA_INT, 0);
        };
        long workspaceAt = Structs.offset(cublasLtMatmulHeuristicResult_t, "workspaceSize");
        long[] opaque = result.asSlice(0, workspaceAt).toArray(JAVA_LONG);
        // The hash tells apart those that differ in settings which are not named.
        String name = String.format(
                Locale.ROOT,
                "id%d-tile%d-split%d-%08x",
                setting.applyAsInt(CublasLtHeader.CUBLASLT_ALGO_CONFIG_ID),
                setting.applyAsInt(CublasLtHeader.CUBLASLT_ALGO_CONFIG_TILE_ID),
                setting.applyAsInt(CublasLtHeader.CUBLASLT_ALGO_CONFIG_SPLITK_NUM),
                Arrays.hashCode(opaque));
        return new Algorithm(name, opaque, result.get(JAVA_LONG, workspaceAt));
    }

    private static Library<CublasLtFunction> open(LibrarySearch search) {
        Library<CublasLtFunction> library = search.open(SONAME, null, REMEDY);
        if (library.call(cublasLtGetVersion) / 10_000 != Driver.MAJOR) {
            throw new CudaException("%s is cuBLASLt %s, which Lungo does not know. %s"
                    .formatted(library.location(), version(library), REMEDY));
        }
        return library;
    }

    private static String version(Library<CublasLtFunction> library) {
        return Library.dottedVersion(library.call(cublasLtGetVersion));
    }

    private long create(CublasLtFunction function, long... others) {
        return library.query(function, status -> check(function, status), others);
    }

    private void call(CublasLtFunction function, long... arguments) {
        check(function, library.call(function, arguments));
    }

    private void check(CublasLtFunction function, long status) {
        if (status != CublasLtHeader.CUBLAS_STATUS_SUCCESS) {
            throw new CudaException(failure(function, status));
        }
    }

    private String failure(CublasLtFunction function, long status) {
        return "%s failed with %s.".formatted(function, Library.text(library.call(cublasLtGetStatusName, status)));
    }
}
