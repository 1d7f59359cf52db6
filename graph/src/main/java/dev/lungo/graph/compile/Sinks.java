package dev.lungo.graph.compile;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import java.util.ArrayList;
import java.util.List;

/** A sink is one more part of the softmax, with nothing to add, so the op that merges parts can take it. */
final class Sinks {
    private Sinks() {}

    static Network apply(Network network) {
        List<Node> nodes = new ArrayList<>();
        for (Node node : network.nodes()) {
            if (node.op() instanceof Op.Attend op && op.sinks() != null) {
                Op.Attend partial = new Op.Attend(op.state(), op.queryHeads(), op.scale(), null, true);
                Tensor part = new Tensor(node.output().rows(), partial.outputWidth(), RowFormat.F32);
                Op merge = new Op.MergeAttention(op.queryHeads(), op.state().headSize(), op.sinks());
                nodes.add(new Node(node.name(), partial, node.inputs(), List.of(part)));
                nodes.add(new Node(node.name() + ".sinks", merge, List.of(part), node.outputs()));
            } else {
                nodes.add(node);
            }
        }
        return network.withNodes(nodes);
    }
}
