package dev.lungo.graph.parallel;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stretches of a network that tensor parallelism divides by columns. One begins at a product of a whole
 * tensor, and ends at the next product, or at the logits. Where an op needs a whole tensor, as experts need their
 * router's, every rank computes the products that lead to it.
 */
final class Regions {
    /** Tensors that must be cut alike. */
    private static final class Region {
        final List<Node> products = new ArrayList<>();
        final int width;
        int unit = 1;
        /** If its tensors are queries or results of attention, or results of a delta net. */
        @Nullable
        Op mixer;
        /** If they are that op's other inputs, each rank's columns. */
        @Nullable
        IntFunction<List<Run>> followed;

        Region(int width) {
            this.width = width;
        }
    }

    private final Map<Tensor, Region> regions = new HashMap<>();
    private final Map<KvState, List<Tensor>> stored = new HashMap<>();
    private final Set<Node> undivided = new HashSet<>();
    private final int ranks;

    Regions(Network network, int ranks) {
        this.ranks = ranks;
        for (int before = -1; before < undivided.size(); ) {
            before = undivided.size();
            regions.clear();
            var _ = network.nodes().stream().allMatch(this::follow);
        }
    }

    boolean divides(Tensor tensor) {
        return regions.containsKey(tensor);
    }

    List<Run> columns(Tensor tensor, int rank) {
        Region region = region(tensor);
        if (region.followed != null) {
            return region.followed.apply(rank);
        }
        return switch (region.mixer) {
            case Op.Attend _ -> heads(tensor, rank).queryColumns();
            case Op.DeltaRule _ -> deltaHeads(tensor, rank).outputColumns();
            case null, default ->
                List.of(plain(
                                region.width,
                                region.unit,
                                region.products.getFirst().name())
                        .get(rank));
        };
    }

    /** As the logits are cut, so that a tied table is divided once. */
    Run vocabulary(int tokens, int rank) {
        return plain(tokens, 1, "token_embd").get(rank);
    }

    /** Of each expert's hidden layer. */
    Run hidden(Node node, Op.Experts op, int rank) {
        return plain(op.mixture().width(), op.down().getFirst().weight().type().blockElements(), node.name())
                .get(rank);
    }

    HeadShare heads(Tensor queries, int rank) {
        Region region = region(queries);
        Op.Attend op = (Op.Attend) requireNonNull(region.mixer);
        int headSize = op.state().headSize();
        int unit = Cuts.lcm(region.unit, headSize) / headSize;
        return HeadShare.of(
                op,
                Cuts.of(op.queryHeads(), unit, op.queryHeads() / op.state().heads(), ranks, "heads")
                        .get(rank));
    }

    DeltaShare deltaHeads(Tensor result, int rank) {
        Region region = region(result);
        DeltaShape shape = ((Op.DeltaRule) requireNonNull(region.mixer)).shape();
        int columns = shape.valueSize() * (shape.order() == DeltaShape.Order.GROUPED ? shape.group() : 1);
        int unit = Cuts.lcm(region.unit, columns) / columns;
        if (shape.keyHeads() % unit != 0) {
            throw new IllegalArgumentException(
                    "tp cannot divide this model: its recurrent heads do not fill whole blocks of weights. Use cp.");
        }
        return new DeltaShare(
                shape,
                Cuts.of(shape.keyHeads(), unit, 1, ranks, "recurrent heads").get(rank));
    }

    private List<Run> plain(int width, int unit, String name) {
        return Cuts.of(width, unit, RowFormat.BLOCK, ranks, "outputs of " + name);
    }

    /** False if the regions must be found again, with more products left whole. */
    private boolean follow(Node node) {
        if (node.op() instanceof Op.Project project) {
            if (divides(node.input())) {
                require(
                        node.input(),
                        project.projections().getFirst().weight().type().blockElements());
            } else if (!undivided.contains(node) && node.output().width() > 1) {
                regions.put(node.output(), new Region(node.output().width()));
                region(node.output()).products.add(node);
            }
            return true;
        }
        List<Tensor> divided = node.inputs().stream().filter(this::divides).toList();
        boolean secondIsShared =
                node.op() instanceof Op.Rotate || (node.op() instanceof Op.SigmoidGate(boolean perRow) && perRow);
        boolean fits = divided.size() == (secondIsShared ? 1 : node.inputs().size()) && !needsWholeRows(node);
        if (node.op() instanceof Op.StoreKv || node.op() instanceof Op.Attend || node.op() instanceof Op.DeltaRule) {
            if (!fits) {
                throw new IllegalArgumentException(
                        "tp cannot divide this model: %s needs whole tensors. Use cp.".formatted(node.name()));
            }
        } else if (divided.isEmpty() || !fits) {
            divided.forEach(tensor -> undivided.addAll(region(tensor).products));
            return divided.isEmpty();
        }
        switch (node.op()) {
            case Op.StoreKv(KvState state) -> stored.put(state, node.inputs());
            case Op.Attend attend -> attend(node, attend);
            case Op.DeltaRule _ -> recur(node);
            case Op.Norm norm -> require(node.input(), norm.scale().columns());
            case Op.Rotate rotate -> require(node.input(), rotate.headSize());
            default -> divided.forEach(other -> join(node.input(), other));
        }
        node.outputs().forEach(output -> regions.putIfAbsent(output, region(node.input())));
        return true;
    }

    private static boolean needsWholeRows(Node node) {
        return node.op() instanceof Op.Experts || node.op() instanceof Op.Columns;
    }

    private void attend(Node node, Op.Attend op) {
        region(node.input()).mixer = op;
        for (Tensor keysOrValues : requireNonNull(stored.get(op.state()))) {
            if (op.state().headSize() % region(keysOrValues).unit != 0) {
                throw new IllegalArgumentException(
                        "tp cannot divide this model: the keys of %s are normalised across heads. Use cp."
                                .formatted(node.name()));
            }
            region(keysOrValues).followed = rank -> heads(node.input(), rank).kvColumns();
        }
    }

    private void recur(Node node) {
        regions.put(node.output(), new Region(node.output().width()));
        region(node.output()).mixer = node.op();
        for (int i = 0; i < node.inputs().size(); i++) {
            int input = i;
            region(node.inputs().get(i)).followed =
                    rank -> deltaHeads(node.output(), rank).inputColumns(input);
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
            kept.products.addAll(dropped.products);
            kept.mixer = kept.mixer != null ? kept.mixer : dropped.mixer;
            regions.replaceAll((_, region) -> region == dropped ? kept : region);
        }
    }

    private Region region(Tensor tensor) {
        return requireNonNull(regions.get(tensor));
    }
}
