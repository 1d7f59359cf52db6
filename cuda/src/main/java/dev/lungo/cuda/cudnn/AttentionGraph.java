package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_FLOAT;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_HALF;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_INT32;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_ADD;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_BINARY_SELECT;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_CMP_GE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_CMP_LT;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_DIV;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_EXP;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_LOG;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_LOGICAL_AND;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_MUL;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_POINTWISE_SUB;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_REDUCE_TENSOR_ADD;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_REDUCE_TENSOR_MAX;

import dev.lungo.cuda.cudnn.GraphBuilder.Shape;
import dev.lungo.cuda.cudnn.GraphBuilder.Tensor;
import dev.lungo.graph.backend.StepLimits;
import java.util.List;

/**
 * Causal attention of one sequence's last tokens over its pages, all in F16. The sizes are upper bounds: the true lengths
 * are read on the GPU. The library finds its fused kernels by matching this very pattern, so an equivalent formula, or
 * another precision for an index, may have no engine.
 *
 * @param queries rows of queries and of the output, each with all heads
 * @param keys a whole number of pages
 * @param pages in the cache, which may really have fewer
 */
public record AttentionGraph(int queryHeads, int kvHeads, int headSize, int queries, int keys, int pages) {
    /** Raise this when the formula changes. Kept plans are then built again. */
    private static final int REVISION = 1;

    private static final int ROWS = 2;
    private static final int COLUMNS = 3;

    /**
     * The addresses for one call, all on the GPU.
     *
     * @param pageTable an INT32 for each page of {@link AttentionGraph#keys()}; those beyond the length may be read
     * @param queryCount of one INT32, as is {@code keyCount}
     */
    public record Addresses(
            long queries,
            long keys,
            long values,
            long output,
            long pageTable,
            long queryCount,
            long keyCount,
            long workspace) {}

    /** All that a plan takes from the graph. */
    String fingerprint() {
        return List.of(this, REVISION, StepLimits.PAGE, List.of(Operand.values()))
                .toString();
    }

    /** One query sees every key. */
    boolean needsCausalMask() {
        return queries > 1;
    }

    void write(GraphBuilder g) {
        Shape rows = Shape.dense(1, queries, queryHeads, headSize).swap(1, ROWS);
        Shape gathered = Shape.dense(1, kvHeads, keys, headSize);
        Tensor queryCount = g.operand(Operand.QUERY_COUNT, CUDNN_DATA_INT32, Shape.dense(1, 1, 1, 1));
        Tensor keyCount = g.operand(Operand.KEY_COUNT, CUDNN_DATA_INT32, Shape.dense(1, 1, 1, 1));

        Tensor q = g.operand(Operand.QUERIES, CUDNN_DATA_HALF, rows);
        Tensor k =
                g.gather(cache(g, Operand.KEYS), table(g, Operand.KEY_PAGES), keyCount, gathered.swap(ROWS, COLUMNS));
        Tensor scores = g.virtual(CUDNN_DATA_FLOAT, Shape.dense(1, queryHeads, queries, keys));
        g.multiply(q, k, scores, queryCount, CUDNN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC, keyCount);
        scores = g.floats(CUDNN_POINTWISE_MUL, scores, g.scalar(Operand.SCALE));
        scores = maskPadding(g, scores, queryCount, keyCount);
        if (needsCausalMask()) {
            scores = maskFuture(g, scores, queryCount, keyCount);
        }
        Tensor weights = softmax(g, scores);
        Tensor v = g.gather(cache(g, Operand.VALUES), table(g, Operand.VALUE_PAGES), keyCount, gathered);
        Tensor output = g.operand(Operand.OUTPUT, CUDNN_DATA_HALF, rows);
        g.multiply(weights, v, output, queryCount, CUDNN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC, keyCount);
    }

    private static Tensor maskPadding(GraphBuilder g, Tensor scores, Tensor queryCount, Tensor keyCount) {
        Tensor row = g.index(scores, ROWS, CUDNN_DATA_INT32);
        Tensor column = g.index(scores, COLUMNS, CUDNN_DATA_INT32);
        Tensor real = g.booleans(
                CUDNN_POINTWISE_LOGICAL_AND,
                g.booleans(CUDNN_POINTWISE_CMP_LT, row, queryCount),
                g.booleans(CUDNN_POINTWISE_CMP_LT, column, keyCount));
        return g.floats(CUDNN_POINTWISE_BINARY_SELECT, scores, g.scalar(Operand.PADDING_SCORE), real);
    }

    private static Tensor maskFuture(GraphBuilder g, Tensor scores, Tensor queryCount, Tensor keyCount) {
        Tensor row = g.index(scores, ROWS, CUDNN_DATA_FLOAT);
        Tensor column = g.index(scores, COLUMNS, CUDNN_DATA_FLOAT);
        Tensor position = g.integers(CUDNN_POINTWISE_SUB, g.integers(CUDNN_POINTWISE_ADD, row, keyCount), queryCount);
        Tensor visible = g.booleans(CUDNN_POINTWISE_CMP_GE, position, column);
        return g.floats(CUDNN_POINTWISE_BINARY_SELECT, scores, g.scalar(Operand.FUTURE_SCORE), visible);
    }

    private static Tensor softmax(GraphBuilder g, Tensor scores) {
        Tensor highest = g.reduce(CUDNN_REDUCE_TENSOR_MAX, scores);
        Tensor weights = g.floats(CUDNN_POINTWISE_EXP, g.floats(CUDNN_POINTWISE_SUB, scores, highest));
        Tensor total = g.reduce(CUDNN_REDUCE_TENSOR_ADD, weights);
        // Nothing reads this. Without it the plan still builds, and then faults, which ends the process's use of the
        // GPU.
        g.floats(CUDNN_POINTWISE_ADD, highest, g.floats(CUDNN_POINTWISE_LOG, total));
        return g.halves(CUDNN_POINTWISE_DIV, weights, total);
    }

    private Tensor cache(GraphBuilder g, Operand operand) {
        return g.operand(operand, CUDNN_DATA_HALF, Shape.dense(pages, kvHeads, StepLimits.PAGE, headSize));
    }

    private Tensor table(GraphBuilder g, Operand operand) {
        return g.operand(operand, CUDNN_DATA_INT32, Shape.dense(1, 1, StepLimits.pagesFor(keys), 1));
    }
}
