package dev.lungo.graph.parallel;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mixture;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Route;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.Run;
import dev.lungo.graph.weights.SlicedWeight;
import dev.lungo.graph.weights.Weight;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One rank's part of the weights. A region's first products keep some of their outputs, its last keeps the matching
 * inputs, and the ranks sum what that gives. The first rank gets the logits.
 */
final class TensorParallel {
    private final Regions regions;
    private final int rank;
    private final int ranks;
    private final Map<Tensor, Tensor> narrowed = new HashMap<>();
    private final Map<KvState, HeadShare> shares = new HashMap<>();
    private final Map<KvState, KvState> states = new LinkedHashMap<>();
    private final List<Node> nodes = new ArrayList<>();

    private TensorParallel(Network network, int rank, int ranks) {
        regions = new Regions(network, ranks);
        this.rank = rank;
        this.ranks = ranks;
    }

    static Network apply(Network network, int rank, int ranks) {
        return ranks == 1 ? network : new TensorParallel(network, rank, ranks).rewrite(network);
    }

    private Network rewrite(Network network) {
        for (Node node : network.nodes()) {
            if (node.op() instanceof Op.Attend op) {
                HeadShare share = regions.heads(node.input(), rank);
                if (!shares.computeIfAbsent(op.state(), _ -> share).equals(share)) {
                    throw new IllegalArgumentException(
                            "tp cannot divide this model: %s would be cut otherwise than the layer whose keys it borrows. Use cp."
                                    .formatted(node.name()));
                }
                states.put(op.state(), share.narrow(op).state());
            }
        }
        network.nodes().forEach(this::rewrite);
        Tensor logits = network.logits();
        if (regions.divides(logits)) {
            List<Run> own = List.of(new Run(0, own(logits).width()));
            List<Integer> widths = IntStream.range(0, ranks)
                    .mapToObj(peer -> Run.total(regions.columns(logits, peer)))
                    .toList();
            Op gather = new Op.Transfer(Route.COLUMNS_TO_FIRST, Collections.nCopies(ranks, own), widths);
            nodes.add(new Node("output.gather", gather, List.of(own(logits)), List.of(logits)));
        }
        return new Network(nodes, logits, List.copyOf(states.values()));
    }

    private void rewrite(Node node) {
        switch (node.op()) {
            case Op.Lookup(Weight table, Op.Lookup.Index index)
            when index == Op.Lookup.Index.TOKEN -> {
                Run tokens = regions.vocabulary(table.rows(), rank);
                addSummed(
                        node,
                        new Op.LookupShard(SlicedWeight.rowsOf(table, List.of(tokens)), tokens.first(), table.rows()));
            }
            case Op.Project project -> project(node, project.projections().getFirst());
            case Op.StoreKv(KvState state) -> add(node, new Op.StoreKv(requireNonNull(states.get(state))));
            case Op.Attend op -> add(node, regions.heads(node.input(), rank).narrow(op));
            case Op.DeltaRule op ->
                add(node, regions.deltaHeads(node.output(), rank).narrow(op));
            case Op.Experts op -> experts(node, op);
            default -> add(node, node.op());
        }
    }

    private void project(Node node, Op.Projection whole) {
        if (regions.divides(node.input())) {
            addSummed(node, new Op.Project(List.of(ofInputs(whole, regions.columns(node.input(), rank)))));
        } else if (regions.divides(node.output())) {
            add(node, new Op.Project(List.of(ofOutputs(whole, regions.columns(node.output(), rank)))));
        } else {
            add(node, node.op());
        }
    }

    /** Each rank takes part of every expert, so that all have the same work whichever are chosen. */
    private void experts(Node node, Op.Experts op) {
        List<Run> hidden = List.of(regions.hidden(node, op, rank));
        Mixture whole = op.mixture();
        addSummed(
                node,
                new Op.Experts(
                        new Mixture(whole.experts(), whole.used(), Run.total(hidden), whole.renormalises()),
                        op.gate().stream().map(each -> ofOutputs(each, hidden)).toList(),
                        op.up().stream().map(each -> ofOutputs(each, hidden)).toList(),
                        op.gating(),
                        op.down().stream().map(each -> ofInputs(each, hidden)).toList(),
                        op.gains()));
    }

    private Op.Projection ofInputs(Op.Projection whole, List<Run> inputs) {
        return new Op.Projection(SlicedWeight.columnsOf(whole.weight(), inputs), rank == 0 ? whole.bias() : null);
    }

    private static Op.Projection ofOutputs(Op.Projection whole, List<Run> outputs) {
        return new Op.Projection(
                SlicedWeight.rowsOf(whole.weight(), outputs),
                whole.bias() == null ? null : SlicedWeight.columnsOf(whole.bias(), outputs));
    }

    private void add(Node node, Op op) {
        nodes.add(new Node(node.name(), op, own(node.inputs()), own(node.outputs())));
    }

    private void addSummed(Node node, Op op) {
        Tensor sum = node.output();
        Tensor part = new Tensor(sum.rows(), sum.width(), sum.format());
        nodes.add(new Node(node.name(), op, own(node.inputs()), List.of(part)));
        nodes.add(new Node(
                node.name() + ".sum", Op.Transfer.whole(Route.SUM, sum.width(), ranks), List.of(part), List.of(sum)));
    }

    private List<Tensor> own(List<Tensor> tensors) {
        return tensors.stream().map(this::own).toList();
    }

    private Tensor own(Tensor tensor) {
        return regions.divides(tensor)
                ? narrowed.computeIfAbsent(
                        tensor,
                        _ -> new Tensor(tensor.rows(), Run.total(regions.columns(tensor, rank)), tensor.format()))
                : tensor;
    }
}
