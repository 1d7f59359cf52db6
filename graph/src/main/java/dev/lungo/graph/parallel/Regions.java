package dev.lungo.graph.parallel;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Run;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stretches of a network that tensor parallelism divides by columns. One begins at a product of a whole
 * tensor, and ends at the next product, or at the logits.
 */
final class Regions {
    /** Tensors that must be cut alike. */
    private static final class Region {
        final String name;
        final int width;
        int unit = 1;

        /** If its tensors are queries and their results. */
        Op.@Nullable Attend attention;

        /** If they are keys or values, the queries that read them. */
        @Nullable
        Tensor queries;

        Region(String name, int width) {
            this.name = name;
            this.width = width;
        }
    }

    private final Map<Tensor, Region> regions = new HashMap<>();
    private final Map<KvState, List<Tensor>> stored = new HashMap<>();
    private final int ranks;

    Regions(Network network, int ranks) {
        this.ranks = ranks;
        network.nodes().forEach(this::follow);
    }

    boolean divides(Tensor tensor) {
        return regions.containsKey(tensor);
    }

    List<Run> columns(Tensor tensor, int rank) {
        Region region = region(tensor);
        if (region.queries != null) {
            return heads(region.queries, rank).kvColumns();
        }
        return region.attention != null
                ? heads(tensor, rank).queryColumns()
                : List.of(plain(region.width, region.unit, region.name).get(rank));
    }

    /** As the logits are cut, so that a tied table is divided once. */
    Run vocabulary(int tokens, int rank) {
        return plain(tokens, 1, "token_embd").get(rank);
    }

    HeadShare heads(Tensor queries, int rank) {
        Region region = region(queries);
        Op.Attend op = requireNonNull(region.attention);
        int headSize = op.state().headSize();
        int unit = Cuts.lcm(region.unit, headSize) / headSize;
        return HeadShare.of(
                op,
                Cuts.of(op.queryHeads(), unit, op.queryHeads() / op.state().heads(), ranks, "heads")
                        .get(rank));
    }

    private List<Run> plain(int width, int unit, String name) {
        return Cuts.of(width, unit, RowFormat.BLOCK, ranks, "outputs of " + name);
    }

    private void follow(Node node) {
        List<Tensor> divided = node.inputs().stream().filter(this::divides).toList();
        if (node.op() instanceof Op.Project project) {
            ElementType type = project.projections().getFirst().weight().type();
            if (divided.isEmpty()) {
                regions.put(node.output(), new Region(node.name(), node.output().width()));
            } else {
                require(node.input(), type.blockElements());
            }
            return;
        } else if (divided.isEmpty() && !(node.op() instanceof Op.StoreKv || node.op() instanceof Op.Attend)) {
            return;
        } else if (divided.size()
                < (node.op() instanceof Op.Rotate ? 1 : node.inputs().size())) {
            throw new IllegalArgumentException(
                    "tp cannot divide this model: %s joins a product's output with a whole tensor. Use cp."
                            .formatted(node.name()));
        }
        switch (node.op()) {
            case Op.StoreKv(KvState state) -> stored.put(state, node.inputs());
            case Op.Attend attend -> attend(node, attend);
            case Op.Norm norm -> require(node.input(), norm.scale().columns());
            case Op.Rotate rotate -> require(node.input(), rotate.headSize());
            default -> divided.forEach(other -> join(node.input(), other));
        }
        node.outputs().forEach(output -> regions.put(output, region(node.input())));
    }

    private void attend(Node node, Op.Attend op) {
        region(node.input()).attention = op;
        for (Tensor keysOrValues : requireNonNull(stored.get(op.state()))) {
            if (op.state().headSize() % region(keysOrValues).unit != 0) {
                throw new IllegalArgumentException(
                        "tp cannot divide this model: the keys of %s are normalised across heads. Use cp."
                                .formatted(node.name()));
            }
            region(keysOrValues).queries = node.input();
        }
    }

    private void require(Tensor tensor, int unit) {
        region(tensor).unit = Cuts.lcm(region(tensor).unit, unit);
    }

    private void join(Tensor first, Tensor second) {
        Region kept = region(first);
        Region dropped = region(second);
        if (kept != dropped) {
            require(first, dropped.unit);
            regions.replaceAll((_, region) -> region == dropped ? kept : region);
        }
    }

    private Region region(Tensor tensor) {
        return requireNonNull(regions.get(tensor));
    }
}
