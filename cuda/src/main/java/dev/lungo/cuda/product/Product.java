package dev.lungo.cuda.product;

import dev.lungo.cuda.cublas.Matmul;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.cuda.work.Region;
import dev.lungo.graph.ir.Rows;

/**
 * The operands of a product. The input's stride is that of the matrix's columns.
 *
 * @param added a residual, a bias with a stride of 0, or {@link Region#NONE}
 * @param rows which of the step's counts is the number of tokens
 */
public record Product(Matrix matrix, long input, Region added, Region output, Rows rows) {
    Matmul.Added addedKind() {
        return added.address() == 0
                ? Matmul.Added.NOTHING
                : added.stride() == 0 ? Matmul.Added.BIAS : Matmul.Added.RESIDUAL;
    }
}
