package dev.lungo.graph.compile;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins nodes so that fewer rows travel through memory and fewer loops are dispatched. */
final class Fusion {
    private Fusion() {}

    /** How a two-input node swallows the producer of one input, given its other input; null if it cannot. */
    private interface Rule {
        @Nullable
        Node fuse(Node consumer, Node producer, Tensor other);
    }

    /** {@code activate(a) * b} becomes one node. */
    static Network gates(Network network) {
        return absorbProducers(
                network,
                (consumer, producer, other) -> consumer.op() instanceof Op.Multiply
                                && producer.op() instanceof Op.Activate(Activation f)
                        ? new Node(
                                producer.name(), new Op.Gate(f), List.of(producer.input(), other), consumer.outputs())
                        : null);
    }

    /** In {@code x + project(y)}, the product's sums start from x. */
    static Network residuals(Network network) {
        return absorbProducers(
                network,
                (consumer, producer, other) -> consumer.op() instanceof Op.Add
                                && isPlainProjection(producer)
                                && producer.op().weights().size() == 1
                        ? new Node(producer.name(), producer.op(), List.of(producer.input(), other), consumer.outputs())
                        : null);
    }

    /** Projections of one input, such as Q, K and V, share one parallel loop. Their weights' types may differ. */
    static Network siblingProjections(Network network) {
        List<Node> nodes = new ArrayList<>();
        Map<Tensor, Integer> firstOfInput = new HashMap<>();
        for (Node node : network.nodes()) {
            Integer first = isPlainProjection(node) ? firstOfInput.putIfAbsent(node.input(), nodes.size()) : null;
            if (first == null) {
                nodes.add(node);
            } else {
                nodes.set(first, merged(nodes.get(first), node));
            }
        }
        return network.withNodes(nodes);
    }

    private static Node merged(Node first, Node second) {
        String name = first.name() + "+" + second.name().substring(second.name().lastIndexOf('.') + 1);
        Op op = new Op.Project(
                concat(((Op.Project) first.op()).projections(), ((Op.Project) second.op()).projections()));
        return new Node(name, op, first.inputs(), concat(first.outputs(), second.outputs()));
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static boolean isPlainProjection(Node node) {
        return node.op() instanceof Op.Project && node.inputs().size() == 1;
    }

    private static Network absorbProducers(Network network, Rule rule) {
        Map<Tensor, List<Node>> readers = network.readers();
        Map<Tensor, Node> producers = new HashMap<>();
        Set<Node> absorbed = new HashSet<>();
        List<Node> nodes = new ArrayList<>();
        for (Node node : network.nodes()) {
            Node result = node;
            for (int side = 0; side < 2 && node.inputs().size() == 2; side++) {
                Tensor input = node.inputs().get(side);
                Node producer = requireNonNull(producers.get(input));
                boolean onlyReader = requireNonNull(readers.get(input)).size() == 1 && input != network.logits();
                Node fused =
                        onlyReader ? rule.fuse(node, producer, node.inputs().get(1 - side)) : null;
                if (fused != null) {
                    absorbed.add(producer);
                    result = fused;
                    break;
                }
            }
            nodes.add(result);
            for (Tensor output : result.outputs()) {
                producers.put(output, result);
            }
        }
        nodes.removeIf(absorbed::contains);
        return network.withNodes(nodes);
    }
}
