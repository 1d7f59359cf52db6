package dev.lungo.cpu.vector;

import static dev.lungo.graph.backend.StepLimits.PAGE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.lungo.cpu.Isa;
import dev.lungo.cpu.attention.AttentionKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.reference.ReferenceKernels;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Every vector loop, on the same numbers in any JVM. As a program, it prints its results on one line. */
final class Workload {
    private static final int ROWS = 5;
    private static final int COLUMNS = 256;

    private final Random random = new Random(1);
    private final List<Runnable> calls = new ArrayList<>();
    private final List<MemorySegment> outputs = new ArrayList<>();
    private final Arena arena;

    Workload(Arena arena) {
        this.arena = arena;
        Kernels kernels = Isa.VECTOR.open();
        for (ElementType type : ElementType.values()) {
            product(kernels, type);
        }
        for (KvType type : KvType.values()) {
            attention(new KvLayout(1, 40, type, 2));
        }
        for (Op.RowWise op : List.<Op.RowWise>of(new Op.Gate(Activation.SILU), new Op.Activate(Activation.GELU_TANH))) {
            RowKernel kernel = kernels.rowWise(op, 77);
            long input = floats(2 * 77);
            long output = output(4 * 77);
            calls.add(() -> kernel.run(output, input, input + 4 * 77));
        }
    }

    static void main() {
        // A second opening must not warn again.
        Isa.VECTOR.open().close();
        try (Arena arena = Arena.ofConfined()) {
            Workload workload = new Workload(arena);
            workload.run();
            System.out.println(Arrays.toString(workload.results()));
        }
    }

    void run() {
        for (int i = 0; i < calls.size(); i++) {
            calls.get(i).run();
        }
    }

    double[] results() {
        return outputs.stream()
                .flatMap(output -> output.elements(JAVA_FLOAT))
                .mapToDouble(element -> element.get(JAVA_FLOAT, 0))
                .toArray();
    }

    private void product(Kernels kernels, ElementType type) {
        Weight weight = new SmallWeight(type, Matrix.LOAD_ROWS, COLUMNS, random);
        Matrix matrix = kernels.matrix(weight, arena);
        matrix.load(0, arena.allocate(weight.bytes(), 64));
        Product product = matrix.plans(ROWS, 1).getFirst().bind(matrix);
        RowFormat format = kernels.inputFormat(type);
        long stride = format.strideBytes(COLUMNS);
        long input = arena.allocate(ROWS * stride, 64).address();
        for (int row = 0; row < ROWS; row++) {
            kernels.encoder(format, COLUMNS).run(input + row * stride, floats(COLUMNS), 0);
        }
        long bias = floats(weight.rows());
        long output = output((long) ROWS * RowFormat.F32.strideBytes(weight.rows()));
        calls.add(() -> product.run(0, ROWS, input, bias, 0, output, 0));
        long alone = output(RowFormat.F32.strideBytes(weight.rows()));
        calls.add(() -> product.run(0, 1, input, bias, 0, alone, 0));
    }

    private void attention(KvLayout layout) {
        AttentionKernels kernels = new VectorAttention(layout, 0.2f);
        long cache = arena.allocate(layout.bytes(), 64).address();
        KvWriter writer = new ReferenceKernels().kvWriter(layout);
        for (int slot = 0; slot < layout.pages() * PAGE; slot++) {
            int size = layout.headSize();
            writer.write(floats(size), floats(size), cache + layout.key(0, slot), cache + layout.value(0, slot));
        }
        long queries = floats(ROWS * layout.paddedHeadSize());
        long scores = output((long) ROWS * AttentionKernels.SCORE_ROW_BYTES);
        long partialBytes = AttentionKernels.partialBytes(layout);
        long partials = output(ROWS * partialBytes);
        long output = output(4L * layout.headSize());
        calls.add(() -> {
            kernels.scores(ROWS, queries, cache, 2, scores, cache);
            for (long row = 0; row < ROWS; row++) {
                kernels.softmax(
                        scores + row * AttentionKernels.SCORE_ROW_BYTES, 2, 3, 9, partials + row * partialBytes);
            }
            kernels.mix(ROWS, scores, cache + layout.value(0, 0), PAGE + 9, partials);
            kernels.merge(partials, partials + partialBytes);
            kernels.finish(partials, output);
        });
    }

    private long floats(int count) {
        MemorySegment floats = arena.allocate(JAVA_FLOAT, count);
        floats.elements(JAVA_FLOAT).forEach(element -> element.set(JAVA_FLOAT, 0, random.nextFloat(-2, 2)));
        return floats.address();
    }

    private long output(long bytes) {
        outputs.add(arena.allocate(bytes, 64));
        return outputs.getLast().address();
    }

    /** Random bits, but for those that keep every float and scale below 2. */
    private record SmallWeight(ElementType type, int rows, int columns, Random random) implements Weight {
        @Override
        public String name() {
            return "weight";
        }

        @Override
        public void read(int firstRow, int rowCount, MemorySegment into) {
            into.elements(JAVA_SHORT).forEach(cell -> cell.set(JAVA_SHORT, 0, (short) (random.nextInt() & ~0x4000)));
            for (long at = 0; type == ElementType.MXFP4 && at < into.byteSize(); at += type.blockBytes()) {
                into.set(JAVA_BYTE, at, (byte) random.nextInt(120, 128));
            }
        }
    }
}
