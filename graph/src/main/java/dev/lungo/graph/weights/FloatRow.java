package dev.lungo.graph.weights;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;

/** A vector of F32 that no file holds as it is. */
public record FloatRow(String name, int columns, Supplier<float[]> values) implements Weight {
    public static FloatRow filled(int columns, float value) {
        return new FloatRow("constant", columns, () -> {
            float[] values = new float[columns];
            Arrays.fill(values, value);
            return values;
        });
    }

    /** A function of each element of another vector. */
    public static FloatRow mapping(Weight source, DoubleUnaryOperator function) {
        return new FloatRow(source.name(), source.columns(), () -> {
            float[] values = BlockDecoder.decode(source);
            for (int i = 0; i < values.length; i++) {
                values[i] = (float) function.applyAsDouble(values[i]);
            }
            return values;
        });
    }

    @Override
    public ElementType type() {
        return ElementType.F32;
    }

    @Override
    public int rows() {
        return 1;
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        Objects.checkFromIndexSize(firstRow, rowCount, 1);
        MemorySegment.copy(values.get(), 0, into, JAVA_FLOAT_UNALIGNED, 0, rowCount * columns);
    }
}
