package dev.lungo.cpu.program;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.WorkerPool;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The constants of a program. Lowering asks for each, and {@link #load} then fills the matrices in parallel. */
final class Weights {
    /** Bytes that one task copies before it gives the file's pages back. */
    private static final long TASK_BYTES = 8 << 20;

    private record Task(Weight weight, Matrix matrix, int firstRow, int rows) {}

    private final Kernels kernels;
    private final NativeMemory memory;
    private final Map<Weight, Matrix> matrices;
    private final Map<Weight, Matrix> unloaded = new LinkedHashMap<>();
    private MemorySegment zeros = MemorySegment.NULL;

    /** @param matrices those that ranks in this JVM share, with the kernels and the memory */
    Weights(Kernels kernels, NativeMemory memory, Map<Weight, Matrix> matrices) {
        this.matrices = matrices;
        this.kernels = kernels;
        this.memory = memory;
    }

    Matrix matrix(Weight weight) {
        return matrices.computeIfAbsent(
                weight, _ -> unloaded.computeIfAbsent(weight, _ -> kernels.matrix(weight, memory)));
    }

    /** The address of these vectors as one padded row of floats. */
    long row(List<Weight> vectors) {
        int width = vectors.stream().mapToInt(Weight::columns).sum();
        MemorySegment row = memory.allocate(RowFormat.F32.strideBytes(width));
        long offset = 0;
        for (Weight vector : vectors) {
            MemorySegment.copy(BlockDecoder.decode(vector), 0, row, JAVA_FLOAT, offset, vector.columns());
            offset += 4L * vector.columns();
        }
        return row.address();
    }

    /** The address of a padded row of zeros. */
    long zeros(int width) {
        if (zeros.byteSize() < RowFormat.F32.strideBytes(width)) {
            zeros = memory.allocate(RowFormat.F32.strideBytes(width));
        }
        return zeros.address();
    }

    void load(WorkerPool pool) {
        List<Task> tasks = new ArrayList<>();
        unloaded.forEach((weight, matrix) -> {
            int rows = Matrix.LOAD_ROWS * (int) Math.ceilDiv(TASK_BYTES, Matrix.LOAD_ROWS * weight.rowBytes());
            for (long first = 0; first < weight.rows(); first += rows) {
                tasks.add(new Task(weight, matrix, (int) first, (int) Math.min(rows, weight.rows() - first)));
            }
        });
        pool.parallelFor(tasks.size(), (index, _) -> {
            Task task = tasks.get(index);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment staging =
                        arena.allocate(Matrix.LOAD_ROWS * task.weight().rowBytes(), 64);
                for (int row = 0; row < task.rows(); row += Matrix.LOAD_ROWS) {
                    task.matrix().load(task.firstRow() + row, staging);
                }
            }
            task.weight().release(task.firstRow(), task.rows());
        });
    }
}
