package dev.lungo.graph.parallel;

import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.weights.Run;
import dev.lungo.graph.weights.SlicedWeight;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Some consecutive query heads, with the KV heads that they read.
 *
 * @param kvHeads each serves an equal group of the query heads, so one comes twice where the share cuts groups unevenly
 */
record HeadShare(Run queryHeads, List<Integer> kvHeads, int headSize) {
    static HeadShare of(Op.Attend op, Run heads) {
        int group = op.queryHeads() / op.state().heads();
        int step = heads.first() / group == (heads.end() - 1) / group
                ? heads.count()
                : Cuts.gcd(group, Cuts.gcd(heads.first(), heads.count()));
        List<Integer> kvHeads = IntStream.iterate(heads.first(), head -> head < heads.end(), head -> head + step)
                .mapToObj(head -> head / group)
                .toList();
        return new HeadShare(heads, kvHeads, op.state().headSize());
    }

    List<Run> queryColumns() {
        return List.of(new Run(queryHeads.first() * headSize, queryHeads.count() * headSize));
    }

    List<Run> kvColumns() {
        return hasCopies()
                ? kvHeads.stream()
                        .map(head -> new Run(head * headSize, headSize))
                        .toList()
                : List.of(new Run(kvHeads.getFirst() * headSize, kvHeads.size() * headSize));
    }

    Op.Attend narrow(Op.Attend whole) {
        KvState state = whole.state();
        return new Op.Attend(
                new KvState(state.index(), kvHeads.size(), headSize, state.mask()),
                queryHeads.count(),
                whole.scale(),
                whole.sinks() == null ? null : SlicedWeight.columnsOf(whole.sinks(), List.of(queryHeads)),
                false);
    }

    private boolean hasCopies() {
        return Set.copyOf(kvHeads).size() < kvHeads.size();
    }
}
