package dev.lungo.graph.compile;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives each product its input in the format that it reads: encoded once, and where possible by the op that makes it. */
final class EncodeInputs {
    private EncodeInputs() {}

    private record Encoding(Tensor source, RowFormat format) {}

    static Network apply(Network network, Function<ElementType, RowFormat> inputFormat) {
        List<Node> nodes = new ArrayList<>();
        Map<Encoding, Tensor> encoded = new HashMap<>();
        for (Node node : network.nodes()) {
            RowFormat format = formatFor(node, inputFormat);
            if (format != null) {
                Tensor source = node.input();
                Encoding wanted = new Encoding(source, format);
                List<Tensor> inputs = new ArrayList<>(node.inputs());
                inputs.set(0, encoded.computeIfAbsent(wanted, _ -> {
                    Tensor output = new Tensor(source.rows(), source.width(), wanted.format());
                    nodes.add(new Node(node.name() + ".input", new Op.Encode(), List.of(source), List.of(output)));
                    return output;
                }));
                nodes.add(new Node(node.name(), node.op(), inputs, node.outputs()));
            } else {
                nodes.add(node);
            }
        }
        return foldIntoProducers(network.withNodes(nodes));
    }

    private static @Nullable RowFormat formatFor(Node node, Function<ElementType, RowFormat> inputFormat) {
        if (node.op() instanceof Op.Experts op) {
            ElementType gate = op.gate().getFirst().weight().type();
            ElementType up = op.up().getFirst().weight().type();
            if (inputFormat.apply(gate) != inputFormat.apply(up)) {
                throw new IllegalArgumentException(
                        "%s has gates in %s beside up projections in %s. Convert both to one type."
                                .formatted(node.name(), gate, up));
            }
            return inputFormat.apply(gate);
        }
        return node.op() instanceof Op.Project(List<Op.Projection> projections)
                ? inputFormat.apply(projections.getFirst().weight().type())
                : null;
    }

    private static Network foldIntoProducers(Network network) {
        Map<Tensor, List<Node>> readers = network.readers();
        Set<Node> folded = new HashSet<>();
        List<Node> nodes = new ArrayList<>();
        for (Node node : network.nodes()) {
            List<Node> next = node.op() instanceof Op.RowWise && node.output() != network.logits()
                    ? requireNonNull(readers.get(node.output()))
                    : List.of();
            if (next.size() == 1 && next.getFirst().op() instanceof Op.Encode) {
                folded.add(next.getFirst());
                nodes.add(new Node(
                        node.name(), node.op(), node.inputs(), next.getFirst().outputs()));
            } else if (!folded.contains(node)) {
                nodes.add(node);
            }
        }
        return network.withNodes(nodes);
    }
}
