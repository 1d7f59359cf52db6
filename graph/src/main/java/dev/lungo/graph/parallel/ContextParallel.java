package dev.lungo.graph.parallel;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Route;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Stripe;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * One rank's share of the tokens. Only attention and recurrences need other tokens: with Ulysses a rank gets all of them for some
 * heads, and with the ring all queries for its own pages. The first rank goes on with the rows whose logits are wanted.
 */
final class ContextParallel {
    private final int rank;
    private final int ranks;
    private final boolean ring;
    private final Map<Tensor, Tensor> shares = new HashMap<>();
    private final Map<KvState, Node> stores = new HashMap<>();
    private final List<KvState> states = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();

    private ContextParallel(int rank, int ranks, boolean ring) {
        this.rank = rank;
        this.ranks = ranks;
        this.ring = ring;
    }

    static Network apply(Network network, int rank, int ranks, boolean ring) {
        if (ranks == 1) {
            return network;
        }
        if (network.readsWholeTexts()) {
            throw new IllegalArgumentException(
                    "cp cannot divide a model that reads each text in one step, as this one does. Run it on one rank, or with tp.");
        }
        ContextParallel pass = new ContextParallel(rank, ranks, ring);
        network.nodes().forEach(pass::rewrite);
        return new Network(pass.nodes, network.logits(), pass.states);
    }

    static List<HeadShare> headShares(Op.Attend op, int ranks) {
        int each = op.queryHeads() / ranks;
        return IntStream.range(0, ranks)
                .mapToObj(peer -> HeadShare.of(op, new Run(peer * each, each)))
                .toList();
    }

    private void rewrite(Node node) {
        switch (node.op()) {
            case Op.StoreKv(KvState state) -> stores.put(state, node);
            case Op.Attend op when ring -> ring(node, op, requireNonNull(stores.get(op.state())));
            case Op.Attend op -> ulysses(node, op, requireNonNull(stores.get(op.state())));
            case Op.DeltaRule op -> recur(node, op);
            case Op.SelectSampled _ ->
                nodes.add(new Node(
                        node.name(),
                        Op.Transfer.whole(Route.SAMPLED_TO_FIRST, node.input().width(), ranks),
                        List.of(share(node.input())),
                        node.outputs()));
            default ->
                nodes.add(new Node(
                        node.name(),
                        node.op(),
                        node.inputs().stream().map(this::share).toList(),
                        node.outputs().stream().map(this::share).toList()));
        }
    }

    private void ulysses(Node node, Op.Attend op, Node store) {
        List<HeadShare> heads = headShares(op, ranks);
        List<List<Run>> kvColumns = heads.stream().map(HeadShare::kvColumns).toList();
        Tensor queries = spread(
                node.name() + ".q",
                node.input(),
                Route.SHARES_TO_ALL,
                heads.stream().map(HeadShare::queryColumns).toList());
        Tensor mixed = attend(node, heads.get(rank).narrow(op), queries, store, Route.SHARES_TO_ALL, kvColumns);
        collect(node, mixed, share(node.output()));
    }

    /** A recurrence goes token by token, so in either mode ranks trade their tokens for heads. */
    private void recur(Node node, Op.DeltaRule op) {
        if (op.shape().keyHeads() < ranks) {
            throw new IllegalArgumentException(
                    "cp %d is too many for this model: a rank has only %d recurrent heads to share out."
                            .formatted(ranks, op.shape().keyHeads()));
        }
        List<DeltaShare> heads = Cuts.of(op.shape().keyHeads(), 1, 1, ranks, "recurrent heads").stream()
                .map(run -> new DeltaShare(op.shape(), run))
                .toList();
        List<Tensor> inputs = IntStream.range(0, node.inputs().size())
                .mapToObj(i -> spread(
                        node.name() + "." + "qkvba".charAt(i),
                        node.inputs().get(i),
                        Route.SHARES_TO_ALL,
                        heads.stream().map(each -> each.inputColumns(i)).toList()))
                .toList();
        List<Integer> widths =
                heads.stream().map(each -> Run.total(each.outputColumns())).toList();
        Tensor own = new Tensor(Rows.TOKENS, widths.get(rank), RowFormat.F32);
        Tensor joined = new Tensor(Rows.LOCAL, node.output().width(), RowFormat.F32);
        nodes.add(new Node(node.name(), heads.get(rank).narrow(op), inputs, List.of(own)));
        nodes.add(new Node(
                node.name() + ".return",
                new Op.Transfer(Route.ALL_TO_SHARES, allColumns(own), widths),
                List.of(own),
                List.of(joined)));
        nodes.add(new Node(node.name() + ".order", inOrder(heads), List.of(joined), List.of(share(node.output()))));
    }

    /** From the ranks' results side by side to the model's own order of heads. */
    private static Op.Columns inOrder(List<DeltaShare> heads) {
        SortedMap<Integer, Run> byPlace = new TreeMap<>();
        int arrived = 0;
        for (Run run :
                heads.stream().flatMap(each -> each.outputColumns().stream()).toList()) {
            byPlace.put(run.first(), new Run(arrived, run.count()));
            arrived += run.count();
        }
        return new Op.Columns(List.copyOf(byPlace.values()));
    }

    private void ring(Node node, Op.Attend op, Node store) {
        KvState whole = op.state();
        KvState state =
                new KvState(whole.index(), whole.heads(), whole.headSize(), whole.mask(), new Stripe(rank, ranks));
        Tensor queries = spread(node.name() + ".q", node.input(), Route.SHARES_TO_ALL, allColumns(node.input()));
        Tensor partial = attend(
                node,
                new Op.Attend(state, op.queryHeads(), op.scale()),
                queries,
                store,
                Route.SHARES_TO_PAGE_HOLDERS,
                allColumns(store.input()));
        Tensor partials = new Tensor(Rows.LOCAL, ranks * partial.width(), RowFormat.F32);
        collect(node, partial, partials);
        nodes.add(new Node(
                node.name() + ".merge",
                new Op.MergeAttention(op.queryHeads(), whole.headSize(), op.sinks()),
                List.of(partials),
                List.of(share(node.output()))));
    }

    /** The queries are on their way while the keys and values arrive and are stored. */
    private Tensor attend(
            Node node, Op.Attend op, Tensor queries, Node store, Route kvRoute, List<List<Run>> kvColumns) {
        if (!states.contains(op.state())) {
            Tensor keys = spread(node.name() + ".k", store.inputs().getFirst(), kvRoute, kvColumns);
            Tensor values = spread(node.name() + ".v", store.inputs().getLast(), kvRoute, kvColumns);
            states.add(op.state());
            nodes.add(new Node(store.name(), new Op.StoreKv(op.state()), List.of(keys, values), List.of()));
        }
        Tensor mixed = new Tensor(Rows.TOKENS, op.outputWidth(), RowFormat.F32);
        nodes.add(new Node(node.name(), op, List.of(queries), List.of(mixed)));
        return mixed;
    }

    private Tensor spread(String name, Tensor tensor, Route route, List<List<Run>> columns) {
        int width = Run.total(columns.get(rank));
        Tensor all = new Tensor(Rows.TOKENS, width, RowFormat.F32);
        nodes.add(new Node(
                name,
                new Op.Transfer(route, columns, Collections.nCopies(ranks, width)),
                List.of(share(tensor)),
                List.of(all)));
        return all;
    }

    private void collect(Node node, Tensor mixed, Tensor joined) {
        nodes.add(new Node(
                node.name() + ".return",
                Op.Transfer.whole(Route.ALL_TO_SHARES, mixed.width(), ranks),
                List.of(mixed),
                List.of(joined)));
    }

    private List<List<Run>> allColumns(Tensor tensor) {
        return Collections.nCopies(ranks, List.of(new Run(0, tensor.width())));
    }

    private Tensor share(Tensor tensor) {
        return tensor.rows() == Rows.TOKENS
                ? shares.computeIfAbsent(tensor, _ -> new Tensor(Rows.LOCAL, tensor.width(), tensor.format()))
                : tensor;
    }
}
