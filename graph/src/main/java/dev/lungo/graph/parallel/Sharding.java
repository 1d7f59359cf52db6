package dev.lungo.graph.parallel;

import dev.lungo.graph.compile.Passes;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Op;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a network is divided. The ranks of a tensor group are neighbours, since they talk most.
 *
 * @param ring whether context groups divide the cache by page, rather than by head
 */
public record Sharding(int contextRanks, boolean ring, int tensorRanks) {
    /**
     * @param ring null for Ulysses wherever the heads divide so that each rank holds its share of the cache
     * @throws IllegalArgumentException if the network cannot be divided so
     */
    public static Sharding of(Network network, int contextRanks, @Nullable Boolean ring, int tensorRanks) {
        Network early = Passes.sampleEarly(network);
        List<Op.Attend> attentions = IntStream.range(0, tensorRanks)
                .boxed()
                .flatMap(rank -> TensorParallel.apply(early, rank, tensorRanks).nodes().stream())
                .flatMap(node -> node.op() instanceof Op.Attend op ? Stream.of(op) : Stream.empty())
                .toList();
        if (ring == null) {
            return new Sharding(
                    contextRanks,
                    attentions.stream().anyMatch(op -> op.state().heads() % contextRanks != 0),
                    tensorRanks);
        }
        attentions.stream()
                .filter(op -> !ring && op.queryHeads() % contextRanks != 0)
                .findFirst()
                .ifPresent(op -> {
                    throw new IllegalArgumentException(
                            "Ulysses needs the query heads to divide by cp %d, but %s has %d. Use cp-mode ring."
                                    .formatted(
                                            contextRanks,
                                            tensorRanks == 1 ? "this model" : "a rank of tp " + tensorRanks,
                                            op.queryHeads()));
                });
        return new Sharding(contextRanks, ring && contextRanks > 1, tensorRanks);
    }

    public int ranks() {
        return contextRanks * tensorRanks;
    }

    public int contextRank(int rank) {
        return rank / tensorRanks;
    }

    public int tensorRank(int rank) {
        return rank % tensorRanks;
    }

    /** Among how many ranks a sequence's pages are dealt out. */
    public int stripes() {
        return ring ? contextRanks : 1;
    }

    public Network part(Network network, int rank) {
        Network own = TensorParallel.apply(Passes.sampleEarly(network), tensorRank(rank), tensorRanks);
        return ContextParallel.apply(own, contextRank(rank), contextRanks, ring);
    }

    /** Such as "cp 2 (ring), tp 4". */
    @Override
    public String toString() {
        return Stream.of(
                        contextRanks > 1 ? "cp " + contextRanks + (ring ? " (ring)" : " (ulysses)") : "",
                        tensorRanks > 1 ? "tp " + tensorRanks : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
    }
}
