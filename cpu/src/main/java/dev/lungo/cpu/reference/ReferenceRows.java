package dev.lungo.cpu.reference;

import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;

/** The definitions of the row-wise ops. */
final class ReferenceRows {
    private ReferenceRows() {}

    private interface Element {
        double at(long first, long second, int index);
    }

    static RowKernel of(Op.RowWise op, int width) {
        return switch (op) {
            case Op.Norm norm -> norm(norm, width);
            case Op.Encode _ -> each(width, (x, _, i) -> Raw.getFloat(x, i));
            case Op.Add _ -> each(width, (x, y, i) -> Raw.getFloat(x, i) + Raw.getFloat(y, i));
            case Op.Multiply _ -> each(width, (x, y, i) -> Raw.getFloat(x, i) * Raw.getFloat(y, i));
            case Op.Activate(Activation f) -> each(width, (x, _, i) -> activate(f, Raw.getFloat(x, i)));
            case Op.Gate(Activation f) ->
                each(width, (x, y, i) -> activate(f, Raw.getFloat(x, i)) * Raw.getFloat(y, i));
            case Op.Scale _ -> each(width, (x, factor, i) -> Raw.getFloat(x, i) * Raw.getFloat(factor));
            case Op.Gelu _ -> each(width, (x, _, i) -> Raw.getFloat(x, i) * normalShareBelow(Raw.getFloat(x, i)));
            case Op.SoftCap(float cap) ->
                each(width, (x, _, i) -> cap * StrictMath.tanh((double) Raw.getFloat(x, i) / cap));
            case Op.SigmoidGate(boolean perRow) ->
                each(width, (x, y, i) -> Raw.getFloat(x, i) / (1 + StrictMath.exp(-Raw.getFloat(y, perRow ? 0 : i))));
            case Op.ClampedGate(float slope, float limit) ->
                each(width, (x, y, i) -> {
                    double gate = Math.min(Raw.getFloat(x, i), limit);
                    return gate
                            / (1 + StrictMath.exp(-slope * gate))
                            * (Math.clamp(Raw.getFloat(y, i), -limit, limit) + 1.0);
                });
            case Op.Rotate(Rope rope, int headSize) ->
                each(width, (x, table, i) -> rotate(rope, x + 4L * (i - i % headSize), table, i % headSize));
        };
    }

    private static RowKernel each(int width, Element element) {
        return (output, first, second) -> {
            for (int i = 0; i < width; i++) {
                Raw.putFloat(output, i, (float) element.at(first, second, i));
            }
        };
    }

    /** StrictMath, because the interpreter's and the JIT's Math may differ in the last bit. */
    private static double activate(Activation activation, double x) {
        return switch (activation) {
            case SILU -> x / (1 + StrictMath.exp(-x));
            case GELU_TANH -> 0.5 * x * (1 + StrictMath.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x)));
        };
    }

    /** 1/2 + density(x) * (x + x^3 / 3 + x^5 / (3 * 5) + ...) */
    private static double normalShareBelow(double x) {
        if (Math.abs(x) > 8) {
            return x > 0 ? 1 : 0;
        }
        double sum = 0;
        double term = x;
        for (int odd = 3; Math.abs(term) > 1e-15 * Math.abs(sum); odd += 2) {
            sum += term;
            term *= x * x / odd;
        }
        return 0.5 + sum * StrictMath.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
    }

    private static double rotate(Rope rope, long head, long table, int i) {
        double x = Raw.getFloat(head, i);
        if (i >= rope.rotatedElements()) {
            return x;
        }
        double partner = Raw.getFloat(head, rope.partner(i));
        return x * Raw.getFloat(table, i) + partner * Raw.getFloat(table, rope.rotatedElements() + i);
    }

    private static RowKernel norm(Op.Norm norm, int width) {
        int size = norm.scale().columns();
        boolean centred = norm.kind() == Op.Norm.Kind.LAYER;
        boolean biased = norm.bias() != null;
        float epsilon = norm.epsilon();
        return (output, input, parameters) -> {
            for (int start = 0; start < width; start += size) {
                double sum = 0;
                for (int i = 0; centred && i < size; i++) {
                    sum += Raw.getFloat(input, start + i);
                }
                double mean = sum / size;
                double squares = 0;
                for (int i = 0; i < size; i++) {
                    double deviation = Raw.getFloat(input, start + i) - mean;
                    squares += deviation * deviation;
                }
                double spread = Math.sqrt(squares / size + epsilon);
                for (int i = 0; i < size; i++) {
                    double scaled = (Raw.getFloat(input, start + i) - mean) / spread * Raw.getFloat(parameters, i);
                    Raw.putFloat(
                            output, start + i, (float) (scaled + (biased ? Raw.getFloat(parameters, size + i) : 0)));
                }
            }
        };
    }
}
