package dev.lungo.cpu.reference;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.Product;
import dev.lungo.cpu.kernel.ProductPlan;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.List;
import java.util.stream.IntStream;

/** The definition of a product: decode a row as its file stores it, decode the input, multiply and add. */
public final class ReferenceMatrix implements Matrix, Product {
    private static final int TASK_ROWS = 32;

    private enum OnlyPlan implements ProductPlan {
        REFERENCE;

        @Override
        public String tag() {
            return "reference";
        }

        @Override
        public Product bind(Matrix matrix) {
            return (ReferenceMatrix) matrix;
        }
    }

    private final Weight weight;
    private final RowFormat inputFormat;
    private final MemorySegment data;

    public ReferenceMatrix(Weight weight, RowFormat inputFormat, SegmentAllocator memory) {
        this.weight = weight;
        this.inputFormat = inputFormat;
        this.data = memory.allocate(weight.bytes());
    }

    @Override
    public void load(int firstRow, MemorySegment staging) {
        weight.read(
                firstRow, Math.min(LOAD_ROWS, weight.rows() - firstRow), data.asSlice(firstRow * weight.rowBytes()));
    }

    @Override
    public void readRow(int row, long output) {
        MemorySegment.copy(decodeRow(row), 0, Raw.ALL, JAVA_FLOAT_UNALIGNED, output, weight.columns());
    }

    @Override
    public long scratchBytes() {
        return 0;
    }

    @Override
    public List<ProductPlan> plans(int tokens, int threads) {
        return List.of(OnlyPlan.REFERENCE);
    }

    @Override
    public long bytes() {
        return data.byteSize();
    }

    @Override
    public Matrix copy(SegmentAllocator memory) {
        ReferenceMatrix copy = new ReferenceMatrix(weight, inputFormat, memory);
        copy.data.copyFrom(data);
        return copy;
    }

    @Override
    public int tasks(int tokens) {
        return Math.ceilDiv(weight.rows(), TASK_ROWS);
    }

    @Override
    public void run(
            int task, int tokens, long input, long initial, long initialStrideBytes, long output, long scratch) {
        int firstRow = task * TASK_ROWS;
        float[][] rows = IntStream.range(firstRow, Math.min(firstRow + TASK_ROWS, weight.rows()))
                .mapToObj(this::decodeRow)
                .toArray(float[][]::new);
        long inputStrideBytes = inputFormat.strideBytes(weight.columns());
        long outputStrideBytes = RowFormat.F32.strideBytes(weight.rows());
        double[] x = new double[weight.columns()];
        for (int token = 0; token < tokens; token++) {
            for (int i = 0; i < x.length; i++) {
                x[i] = RowCodec.decode(inputFormat, input + token * inputStrideBytes, i);
            }
            for (int row = 0; row < rows.length; row++) {
                double sum = Raw.getFloat(initial + token * initialStrideBytes, firstRow + row);
                for (int i = 0; i < x.length; i++) {
                    sum += rows[row][i] * x[i];
                }
                Raw.putFloat(output + token * outputStrideBytes, firstRow + row, (float) sum);
            }
        }
    }

    private float[] decodeRow(int row) {
        float[] values = new float[weight.columns()];
        BlockDecoder.decode(weight.type(), data, row * weight.rowBytes(), values, values.length);
        return values;
    }
}
