package dev.lungo.graph;

import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Pooling;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.FloatRow;
import dev.lungo.graph.weights.Run;
import dev.lungo.graph.weights.Weight;
import java.util.List;
import java.util.Objects;

/** A tensor as a family sees it while building: rows of one or more heads. */
public final class Value {
    private final Graph graph;
    final Tensor tensor;
    final int headSize;

    Value(Graph graph, Tensor tensor, int headSize) {
        this.graph = graph;
        this.tensor = tensor;
        this.headSize = headSize;
    }

    public int width() {
        return tensor.width();
    }

    public Value add(Value other) {
        return elementWise("add", new Op.Add(), other);
    }

    public Value multiply(Value other) {
        return elementWise("multiply", new Op.Multiply(), other);
    }

    public Value silu() {
        return graph.sameShape("silu", new Op.Activate(Activation.SILU), this);
    }

    public Value geluTanh() {
        return graph.sameShape("gelu", new Op.Activate(Activation.GELU_TANH), this);
    }

    public Value gelu() {
        return graph.sameShape("gelu", new Op.Gelu(), this);
    }

    public Value tanh() {
        return graph.sameShape("tanh", new Op.SoftCap(1), this);
    }

    /** Keeps each element within the cap, by a tanh. A cap of 0 is none. */
    public Value softCap(float cap) {
        return cap == 0 ? this : graph.sameShape("soft_cap", new Op.SoftCap(cap), this);
    }

    public Value scale(double factor) {
        return factor == 1 ? this : graph.sameShape("scale", new Op.Scale(FloatRow.filled(1, (float) factor)), this);
    }

    /** Times the logistic function of the gate, which has this width, or one element. */
    public Value gatedBy(Value gate) {
        return gate.width() == 1
                ? graph.sameShape("gate", new Op.SigmoidGate(true), this, gate)
                : elementWise("gate", new Op.SigmoidGate(false), gate);
    }

    public Value columns(int first, int count) {
        Objects.checkFromIndexSize(first, count, width());
        return graph.node("columns", new Op.Columns(List.of(new Run(first, count))), tensor.rows(), count, this);
    }

    /** One row for each text. */
    public Value pool(Pooling pooling) {
        return pooling == Pooling.LAST
                ? sampledRows()
                : graph.node("pool", new Op.Pool(pooling), Rows.SAMPLED, width(), this);
    }

    /** Turns each head by its token's position, unless the encoding has no frequencies. */
    public Value rotate(Rope rope) {
        if (rope.rotatedElements() == 0) {
            return this;
        }
        graph.require(
                tensor.rows() == Rows.TOKENS && rope.rotatedElements() <= headSize,
                "cannot rotate %d elements in heads of %d of %s",
                rope.rotatedElements(),
                headSize,
                tensor);
        return graph.sameShape("rotate", new Op.Rotate(rope, headSize), this, graph.rotaryTable(rope));
    }

    /** The same numbers, seen as heads. */
    public Value splitHeads(int size) {
        graph.require(size > 0 && width() % size == 0, "%s does not split into heads of %d", tensor, size);
        return new Value(graph, tensor, size);
    }

    public Value joinHeads() {
        return new Value(graph, tensor, width());
    }

    /** Only the rows whose logits are wanted. */
    public Value sampledRows() {
        graph.require(tensor.rows() == Rows.TOKENS, "%s holds only sampled rows already", tensor);
        return graph.node("sampled", new Op.SelectSampled(), Rows.SAMPLED, width(), this);
    }

    /** The product with a weight that the family already holds, such as a tied embedding. */
    public Value project(Weight weight) {
        return graph.project(weight.name(), this, weight, null);
    }

    private Value elementWise(String name, Op op, Value other) {
        graph.require(
                tensor.rows() == other.tensor.rows() && width() == other.width(),
                "cannot %s %s and %s",
                name,
                tensor,
                other.tensor);
        // The newer operand's scope says which layer this is.
        return other.graph.sameShape(name, op, this, other);
    }
}
