package dev.lungo.cuda.product;

import dev.lungo.cuda.cublas.CublasLt;
import dev.lungo.cuda.cublas.Matmul;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.tuning.Plan;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.cuda.weights.Packing;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.cuda.work.Workspace;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.runtime.plans.Candidate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Products by cuBLASLt. It reads BF16 and F32 weights where they lie. Others are first expanded to BF16, a slice at a time
 * and for this one product, which rounds them about as much as their inputs are.
 */
public final class CublasPlans {
    /** With fewer tokens, writing and reading the expanded weights takes longer than our own product. */
    static final int LEAST_TOKENS_TO_EXPAND = 128;

    private static final long MOST_EXPANDED_BYTES = 256 << 20;
    private static final int EXPAND_WARPS = 4;
    private static final int SUGGESTIONS = 8;
    /** For a few tokens, the algorithms that the library offers for this many can be much the faster. */
    private static final int OTHER_BUCKET = 64;

    private final Workshop workshop;
    private final CublasLt library;
    private final Workspace workspace;

    CublasPlans(Workshop workshop, CublasLt library, Workspace workspace) {
        this.workshop = workshop;
        this.library = library;
        this.workspace = workspace;
    }

    public static KernelSource expandSource(Packing packing) {
        return KernelSource.of("expand", 32 * EXPAND_WARPS).with(packing.macros());
    }

    static boolean readsDirectly(ElementType type) {
        return type == ElementType.BF16 || type == ElementType.F32;
    }

    /** Whether the library is of any use for this many tokens. */
    static boolean suits(ElementType type, int tokens, boolean sameBits) {
        return sameBits ? type == ElementType.BF16 : readsDirectly(type) || tokens >= LEAST_TOKENS_TO_EXPAND;
    }

    /** What a matrix needs beyond {@link Workspace#BASE_BYTES}. */
    static long expandedBytes(Matrix matrix) {
        return readsDirectly(matrix.packing().type()) ? 0 : sliceRows(matrix) * expandedRowBytes(matrix);
    }

    /** With same bits they claim to match our kernels, which a search then checks. */
    List<Candidate<Plan<Product>>> candidates(Product example, int tokens) {
        Matrix matrix = example.matrix();
        Matmul matmul = matmul(example, sliceRows(matrix), tokens);
        List<CublasLt.Algorithm> algorithms =
                new ArrayList<>(library.suggest(matmul, SUGGESTIONS, Workspace.BASE_BYTES, workshop.sameBits()));
        if (tokens < OTHER_BUCKET) {
            algorithms.addAll(library.suggest(matmul.withTokens(OTHER_BUCKET), 2, Workspace.BASE_BYTES, true));
        }
        Map<String, Candidate<Plan<Product>>> candidates = new LinkedHashMap<>();
        for (CublasLt.Algorithm algorithm : algorithms) {
            // A pin that was chosen without same bits must not name a plan here.
            String tag = (workshop.sameBits() ? "cublaslt-same-" : "cublaslt-") + algorithm.name();
            long bytes = algorithm.workspaceBytes() + expandedBytes(matrix);
            candidates.putIfAbsent(
                    tag, new Candidate<>(tag, bytes, workshop.sameBits(), () -> plan(matrix.packing(), algorithm)));
        }
        return List.copyOf(candidates.values());
    }

    private Plan<Product> plan(Packing packing, CublasLt.Algorithm algorithm) {
        Kernel expand =
                readsDirectly(packing.type()) ? null : workshop.kernels().get(expandSource(packing));
        long expanded = workspace.address() + Workspace.BASE_BYTES;
        return (stream, product, shape) -> {
            Matrix matrix = product.matrix();
            for (int first = 0; first < matrix.rows(); first += sliceRows(matrix)) {
                int rows = Math.min(sliceRows(matrix), matrix.rows() - first);
                if (expand != null) {
                    Grid grid = new Grid(rows / Packing.TILE_ROWS, Math.ceilDiv(matrix.chunks(), EXPAND_WARPS));
                    stream.launch(expand, grid, matrix.address(), first / Packing.TILE_ROWS, matrix.chunks(), expanded);
                }
                long added = product.added().address();
                CublasLt.Addresses at = new CublasLt.Addresses(
                        expand == null ? matrix.address() : expanded,
                        product.input(),
                        added == 0 ? 0 : added + 4L * first,
                        product.output().address() + 4L * first,
                        workspace.address());
                library.enqueue(stream, matmul(product, rows, shape.count(product.rows())), algorithm, at);
            }
        };
    }

    private static Matmul matmul(Product product, int rows, int tokens) {
        Matmul.Added added = product.addedKind();
        int stride = product.output().stride();
        return new Matmul(
                product.matrix().packing().type() != ElementType.F32,
                rows,
                Region.strideOf(product.matrix().columns()),
                tokens,
                added,
                added == Matmul.Added.RESIDUAL ? product.added().stride() : stride,
                stride);
    }

    /** Nearly equal slices, so that one algorithm suits them all. */
    private static int sliceRows(Matrix matrix) {
        if (readsDirectly(matrix.packing().type())) {
            return matrix.rows();
        }
        int blocks = matrix.rows() / Matrix.ROW_MULTIPLE;
        long fitting = Math.max(1, MOST_EXPANDED_BYTES / (Matrix.ROW_MULTIPLE * expandedRowBytes(matrix)));
        return Matrix.ROW_MULTIPLE * (int) Math.ceilDiv(blocks, Math.ceilDiv(blocks, fitting));
    }

    private static long expandedRowBytes(Matrix matrix) {
        return 2L * Region.strideOf(matrix.columns());
    }
}
