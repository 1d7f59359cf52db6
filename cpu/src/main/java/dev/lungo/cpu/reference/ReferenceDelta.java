package dev.lungo.cpu.reference;

import dev.lungo.cpu.kernel.DeltaKernels;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.RowFormat;

/** The definition of a delta net's arithmetic. A matrix has a row for each element of a key. */
record ReferenceDelta(DeltaShape shape) implements DeltaKernels.Update {
    /** From as many consecutive rows as there are taps, and a row of weights for each. */
    void convolve(long output, long rows, long weights) {
        int width = shape.headChannels();
        for (int i = 0; i < width; i++) {
            double sum = 0;
            for (int tap = 0; tap < shape.taps(); tap++) {
                sum += (double) Raw.getFloat(rows, tap * width + i) * Raw.getFloat(weights, tap * width + i);
            }
            Raw.putFloat(output, i, (float) (sum / (1 + StrictMath.exp(-sum))));
        }
    }

    @Override
    public void run(long matrix, int tokens, long rows, long values, long gates, long output) {
        int size = shape.valueSize();
        for (long token = 0; token < tokens; token++) {
            long query = rows + token * DeltaKernels.rowBytes(shape);
            long key = query + 4L * shape.keySize();
            double decay = Raw.getFloat(gates + token * DeltaKernels.GATE_BYTES, 0);
            double strength = Raw.getFloat(gates + token * DeltaKernels.GATE_BYTES, 1);
            for (int column = 0; column < size; column++) {
                double recalled = 0;
                for (int i = 0; i < shape.keySize(); i++) {
                    recalled += decay * Raw.getFloat(matrix, i * size + column) * Raw.getFloat(key, i);
                }
                double change =
                        strength * (Raw.getFloat(values + token * DeltaKernels.rowBytes(shape), column) - recalled);
                double result = 0;
                for (int i = 0; i < shape.keySize(); i++) {
                    double element = decay * Raw.getFloat(matrix, i * size + column) + change * Raw.getFloat(key, i);
                    Raw.putFloat(matrix, i * size + column, (float) element);
                    result += element * Raw.getFloat(query, i);
                }
                Raw.putFloat(output + token * RowFormat.F32.strideBytes(shape.valueWidth()), column, (float) result);
            }
        }
    }
}
