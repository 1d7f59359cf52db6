package dev.lungo.graph.ir;

import dev.lungo.graph.weights.Run;
import dev.lungo.graph.weights.Weight;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a node computes. The CPU's reference kernels define the arithmetic of each. */
public sealed interface Op {
    default List<Weight> weights() {
        return List.of();
    }

    /** An op whose every output row depends only on the same row of its inputs. */
    sealed interface RowLocal extends Op {}

    /** A row-local op that is cheap beside a product, and can write its one output in any {@link RowFormat}. */
    sealed interface RowWise extends RowLocal {}

    /** No inputs: the table's row for each token's id or position. */
    record Lookup(Weight table, Index index) implements Op {
        public enum Index {
            TOKEN,
            POSITION
        }

        @Override
        public List<Weight> weights() {
            return List.of(table);
        }
    }

    /** The same for a table that holds only the tokens from {@code firstToken} on. Others get zeros. */
    record LookupShard(Weight table, int firstToken, int vocabulary) implements Op {
        @Override
        public List<Weight> weights() {
            return List.of(table);
        }
    }

    /** Keeps the rows whose logits are wanted. */
    record SelectSampled() implements Op {}

    /** Normalises each run of {@code scale.columns()} elements, so one op serves whole rows and single heads. */
    record Norm(Kind kind, Weight scale, @Nullable Weight bias, float epsilon) implements RowWise {
        public enum Kind {
            RMS,
            /** Subtracts the mean first. */
            LAYER
        }

        @Override
        public List<Weight> weights() {
            return bias == null ? List.of(scale) : List.of(scale, bias);
        }
    }

    record Add() implements RowWise {}

    record Multiply() implements RowWise {}

    record Activate(Activation activation) implements RowWise {}

    /** The activation of the first input, times the second. */
    record Gate(Activation activation) implements RowWise {}

    /** Copies its input into its output's format. */
    record Encode() implements RowWise {}

    /** No inputs: for each token's position, a cosine per rotated element and then a signed sine per element. */
    record RotaryTable(Rope rope) implements Op {}

    /** Turns each head of the first input by the second, a {@link RotaryTable}: x * cosine + partner * sine. */
    record Rotate(Rope rope, int headSize) implements RowWise {}

    /** A weight and the bias that is added to its product. */
    record Projection(Weight weight, @Nullable Weight bias) {}

    /** One output per projection of the first input. A second input is added to a lone projection without a bias. */
    record Project(List<Projection> projections) implements RowLocal {
        @Override
        public List<Weight> weights() {
            return projections.stream()
                    .flatMap(p -> p.bias() == null ? Stream.of(p.weight()) : Stream.of(p.weight(), p.bias()))
                    .toList();
        }
    }

    /** No outputs: rounds its inputs, keys and values, to the cache's type and stores them in their pages. */
    record StoreKv(KvState state) implements Op {}

    /** Attention of its input's query heads over what the state holds, with scores multiplied by {@code scale}. */
    record Attend(KvState state, int queryHeads, float scale) implements Op {
        /** Over a stripe, each head's log-sum-exp of its scores follows the heads. */
        public int outputWidth() {
            return queryHeads * (state.headSize() + (state.stripe().isWhole() ? 0 : 1));
        }
    }

    /** Its input has each stripe's {@link Attend} side by side, and its output is the attention over all. */
    record MergeAttention(int heads, int headSize) implements RowLocal {}

    /**
     * Moves rows between the ranks of a group.
     *
     * @param columns those of its input that go to each rank
     * @param widths of the rows that come from each rank
     */
    record Transfer(Route route, List<List<Run>> columns, List<Integer> widths) implements Op {
        public static Transfer whole(Route route, int width, int ranks) {
            return new Transfer(
                    route, Collections.nCopies(ranks, List.of(new Run(0, width))), Collections.nCopies(ranks, width));
        }
    }
}
