package dev.lungo.graph;

import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.Weight;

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

    /** Turns each head by its token's position. */
    public Value rotate(Rope rope) {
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
