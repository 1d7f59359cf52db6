package dev.lungo.cpu.tuning;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.kernel.ProductPlan;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.reference.RowCodec;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.runtime.plans.Trial;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Times products on scratch rows. In a model a matrix has left every cache before its turn comes, and so it has here. */
final class ProductTrial implements Trial<ProductPlan> {
    /** Copies of the matrix take turns, and together they exceed the last-level cache. */
    private static final long COLD_BYTES = 192 << 20;

    private static final int MAX_COPIES = 1024;

    private static final int CHECKED_ROWS = 24;

    private final ProductProblem problem;
    private final NativeMemory memory = NativeMemory.dense();
    private final List<Matrix> copies = new ArrayList<>();
    private final Map<ProductPlan, List<Product>> products = new HashMap<>();
    private final long inputStrideBytes;
    private final long outputStrideBytes;
    private final long input;
    private final long row;
    private final long zeros;
    private final long scratch;
    private final long scratchBytes;
    private final MemorySegment output;
    private final SameBits sameBits = new SameBits();
    private int turn;

    ProductTrial(ProductProblem problem) {
        this.problem = problem;
        Matrix matrix = problem.matrix();
        inputStrideBytes = problem.inputFormat().strideBytes(problem.inputs());
        outputStrideBytes = RowFormat.F32.strideBytes(problem.outputs());
        scratchBytes = matrix.scratchBytes();
        try {
            copies.add(matrix);
            while (copies.size() < MAX_COPIES && copies.size() * matrix.bytes() < COLD_BYTES) {
                copies.add(matrix.copy(memory));
            }
            input = memory.allocate(problem.tokens() * inputStrideBytes).address();
            row = memory.allocate(RowFormat.F32.strideBytes(problem.inputs())).address();
            zeros = memory.allocate(outputStrideBytes).address();
            scratch = memory.allocate(problem.pool().size() * scratchBytes).address();
            output = memory.allocate(problem.tokens() * outputStrideBytes);
            fillInput();
        } catch (RuntimeException | Error e) {
            memory.close();
            throw e;
        }
    }

    @Override
    public void run(ProductPlan plan) {
        List<Product> bound = products.computeIfAbsent(
                plan, _ -> copies.stream().map(plan::bind).toList());
        turn = (turn + 1) % bound.size();
        multiply(bound.get(turn));
    }

    /** Some outputs against the definition, and all of them against the bits of the first plan that passed. */
    @Override
    public boolean check(ProductPlan plan) {
        output.fill((byte) -1);
        multiply(plan.bind(problem.matrix()));
        for (int i = 0; i < CHECKED_ROWS; i++) {
            int token = i * (problem.tokens() - 1) / (CHECKED_ROWS - 1);
            if (!matchesDefinition(token, i * (problem.outputs() - 1) / (CHECKED_ROWS - 1))) {
                return false;
            }
        }
        return sameBits.agrees(output.address(), problem.tokens(), problem.outputs());
    }

    @Override
    public void close() {
        memory.close();
    }

    private void fillInput() {
        RowKernel encoder = problem.kernels().encoder(problem.inputFormat(), problem.inputs());
        SplittableRandom random = new SplittableRandom(1);
        for (int token = 0; token < problem.tokens(); token++) {
            for (int i = 0; i < problem.inputs(); i++) {
                Raw.putFloat(row, i, random.nextFloat(-1, 1));
            }
            encoder.run(input + token * inputStrideBytes, row, 0);
        }
    }

    private void multiply(Product product) {
        int tokens = problem.tokens();
        problem.pool()
                .parallelFor(
                        product.tasks(tokens),
                        (task, lane) -> product.run(
                                task, tokens, input, zeros, 0, output.address(), scratch + lane * scratchBytes));
    }

    private boolean matchesDefinition(int token, int outputRow) {
        problem.matrix().readRow(outputRow, row);
        double sum = 0;
        double magnitude = 0;
        for (int i = 0; i < problem.inputs(); i++) {
            double term =
                    Raw.getFloat(row, i) * RowCodec.decode(problem.inputFormat(), input + token * inputStrideBytes, i);
            sum += term;
            magnitude += Math.abs(term);
        }
        double error = Math.abs(Raw.getFloat(output.address() + token * outputStrideBytes, outputRow) - sum);
        // A vocabulary's unused rows may hold anything: NaN, or numbers whose products overflow or underflow.
        boolean finite = magnitude < Float.MAX_VALUE;
        return !finite || error <= 1e-4 * magnitude + (double) problem.inputs() * Float.MIN_NORMAL;
    }
}
