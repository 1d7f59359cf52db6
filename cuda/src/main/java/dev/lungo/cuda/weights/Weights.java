package dev.lungo.cuda.weights;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.WorkerPool;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The constants of a program. Lowering asks for each, and {@link #load} then fills them in parallel. */
public final class Weights {
    /** Bytes that one task packs before it sends them, and gives the file's pages back. */
    private static final long TASK_BYTES = 4 << 20;

    private interface Filler {
        void fill(MemorySegment staging);
    }

    private record Task(long destination, long bytes, Filler filler) {}

    private final Context context;
    private final Memory memory;
    private final GpuStream stream;
    private final Map<List<Weight>, Matrix> matrices = new HashMap<>();
    private final List<Task> tasks = new ArrayList<>();

    public Weights(Context context, Memory memory, GpuStream stream) {
        this.context = context;
        this.memory = memory;
        this.stream = stream;
    }

    /** A tied embedding and head get the same matrix. */
    public Matrix matrix(List<Weight> parts) {
        return matrices.computeIfAbsent(parts, _ -> stack(parts));
    }

    /** The address of a vector as floats, or 0 for none. */
    public long vector(@Nullable Weight vector) {
        return vector == null ? 0 : floats(BlockDecoder.decode(vector));
    }

    public long floats(float[] values) {
        return constant(MemorySegment.ofArray(values));
    }

    public long constant(MemorySegment values) {
        long bytes = values.byteSize();
        long address = memory.allocate(bytes, "the weights");
        tasks.add(new Task(address, bytes, staging -> staging.copyFrom(values)));
        return address;
    }

    public void load(int threads) {
        stream.synchronize();
        long stagingBytes = tasks.stream().mapToLong(Task::bytes).max().orElse(0);
        int lanes = Math.clamp(tasks.stream().mapToLong(Task::bytes).sum() / TASK_BYTES, 1, threads);
        List<GpuStream> streams = new ArrayList<>();
        try (Memory temporary = new Memory(context);
                WorkerPool pool = new WorkerPool(lanes)) {
            MemorySegment pinned = temporary.pinned(lanes * Memory.aligned(stagingBytes));
            try {
                while (streams.size() < lanes) {
                    streams.add(new GpuStream(context));
                }
                pool.parallelFor(tasks.size(), (index, lane) -> {
                    Task task = tasks.get(index);
                    MemorySegment staging = pinned.asSlice(lane * Memory.aligned(stagingBytes), task.bytes());
                    task.filler().fill(staging);
                    context.enter();
                    streams.get(lane).upload(task.destination(), staging, task.bytes());
                    streams.get(lane).synchronize();
                });
            } finally {
                streams.forEach(GpuStream::close);
            }
        }
    }

    private Matrix stack(List<Weight> parts) {
        Weight first = parts.getFirst();
        long bytes = parts.stream().mapToLong(Matrix::bytes).sum();
        Matrix matrix = new Matrix(
                Packing.of(first.type()),
                parts.stream().mapToInt(Matrix::paddedRows).sum(),
                first.columns(),
                memory.allocate(bytes, "the weights"));
        stream.fill(matrix.address(), bytes, 0);
        long address = matrix.address();
        for (Weight part : parts) {
            addTasks(part, matrix.packing(), address);
            address += Matrix.bytes(part);
        }
        return matrix;
    }

    private void addTasks(Weight weight, Packing packing, long address) {
        long tileBytes = packing.tileBytes(weight.columns());
        int step = Packing.TILE_ROWS * (int) Math.ceilDiv(TASK_BYTES, tileBytes);
        for (int row = 0; row < weight.rows(); row += step) {
            int firstRow = row;
            int rows = Math.min(step, weight.rows() - row);
            long bytes = Math.ceilDiv(rows, Packing.TILE_ROWS) * tileBytes;
            tasks.add(new Task(address + row / Packing.TILE_ROWS * tileBytes, bytes, staging -> {
                new Packer(packing, weight.columns()).pack(weight, firstRow, rows, staging);
                weight.release(firstRow, rows);
            }));
        }
    }
}
