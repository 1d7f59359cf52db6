package dev.lungo.graph.compile;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Drops unsampled rows as soon as nothing mixes rows any more, which spares most of the last layer in a prefill. */
final class SampleEarly {
    private final List<Node> nodes = new ArrayList<>();
    /** For a tensor of every token's rows, its twin with only the sampled ones. */
    private final Map<Tensor, Tensor> narrowed = new HashMap<>();

    private SampleEarly() {}

    static Network apply(Network network) {
        return new SampleEarly().rewrite(network);
    }

    private Network rewrite(Network network) {
        Set<Node> tail = tail(network);
        for (Node node : network.nodes()) {
            if (node.op() instanceof Op.SelectSampled) {
                narrowed.put(node.output(), narrow(node.input(), node.name()));
            } else if (tail.contains(node)) {
                List<Tensor> inputs =
                        node.inputs().stream().map(x -> narrow(x, node.name())).toList();
                List<Tensor> outputs = node.outputs().stream().map(this::twin).toList();
                nodes.add(new Node(node.name(), node.op(), inputs, outputs));
            } else {
                List<Tensor> inputs = node.inputs().stream().map(this::selected).toList();
                nodes.add(new Node(node.name(), node.op(), inputs, node.outputs()));
            }
        }
        return new Network(nodes, selected(network.logits()), network.states());
    }

    /** The row-local nodes over all tokens whose results are read only for sampled rows. */
    private static Set<Node> tail(Network network) {
        Map<Tensor, List<Node>> readers = network.readers();
        Set<Node> tail = new HashSet<>();
        for (Node node : network.nodes().reversed()) {
            if (node.op() instanceof Op.RowLocal
                    && node.output().rows() == Rows.TOKENS
                    && node.outputs().stream()
                            .flatMap(output -> requireNonNull(readers.get(output)).stream())
                            .allMatch(reader -> reader.op() instanceof Op.SelectSampled || tail.contains(reader))) {
                tail.add(node);
            }
        }
        return tail;
    }

    /** What stands in for the output of a selection that was removed. */
    private Tensor selected(Tensor tensor) {
        return tensor.rows() == Rows.SAMPLED ? narrowed.getOrDefault(tensor, tensor) : tensor;
    }

    private Tensor narrow(Tensor tensor, String reader) {
        if (!narrowed.containsKey(tensor)) {
            nodes.add(new Node(reader + ".rows", new Op.SelectSampled(), List.of(tensor), List.of(twin(tensor))));
        }
        return twin(tensor);
    }

    private Tensor twin(Tensor tensor) {
        return narrowed.computeIfAbsent(tensor, _ -> new Tensor(Rows.SAMPLED, tensor.width(), tensor.format()));
    }
}
