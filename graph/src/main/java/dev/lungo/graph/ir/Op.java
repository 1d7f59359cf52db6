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

    /** No inputs: the table's row for each token's id, position or segment. */
    record Lookup(Weight table, Index index) implements Op {
        public enum Index {
            TOKEN,
            POSITION,
            /** 1 in the second text of a pair, and otherwise 0. */
            SEGMENT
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

    /** For each sampled row, the mean or the first of its sequence's rows, all of which must be in the step. */
    record Pool(Pooling pooling) implements Op {}

    /** These runs of its input's columns, one after another. */
    record Columns(List<Run> runs) implements RowLocal {}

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

    /** Times a vector's only element. */
    record Scale(Weight factor) implements RowWise {
        @Override
        public List<Weight> weights() {
            return List.of(factor);
        }
    }

    /** x times the normal distribution's share below x. */
    record Gelu() implements RowWise {}

    /** cap * tanh(x / cap) */
    record SoftCap(float cap) implements RowWise {}

    /** The first input times the logistic function of the second, which may have one element for a whole row. */
    record SigmoidGate(boolean perRow) implements RowWise {}

    /** g * logistic(slope * g) * (u + 1), where g is the first input up to the limit, and u the second within it. */
    record ClampedGate(float slope, float limit) implements RowWise {}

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

    /**
     * Sends each row of its first input through the experts that score highest in its second, the lower of equals, and adds
     * their results in the experts' order, weighted by a softmax of the scores.
     *
     * @param gating of an expert's gate and up projections
     * @param gains a factor for each expert's result
     */
    record Experts(
            Mixture mixture,
            List<Projection> gate,
            List<Projection> up,
            RowWise gating,
            List<Projection> down,
            @Nullable Weight gains)
            implements RowLocal {
        @Override
        public List<Weight> weights() {
            return Stream.concat(
                            Stream.of(gate, up, down).flatMap(all -> new Project(all).weights().stream()),
                            Stream.ofNullable(gains))
                    .toList();
        }
    }

    /**
     * A gated delta net over queries, keys, values, and for each value head a strength b and a step a. The first three pass a
     * causal convolution and SiLU, keys get length 1, and queries one over the root of their size. Then, token by token,
     * a value head's matrix S decays by exp(rate * softplus(a + bias)), gains logistic(b) * k (v - k S), and gives q S.
     *
     * @param convolution a row for each channel, with the oldest token's tap first
     */
    record DeltaRule(DeltaShape shape, Weight convolution, Weight decayRate, Weight stepBias) implements Op {
        @Override
        public List<Weight> weights() {
            return List.of(convolution, decayRate, stepBias);
        }
    }

    /** No outputs: rounds its inputs, keys and values, to the cache's type and stores them in their pages. */
    record StoreKv(KvState state) implements Op {}

    /**
     * Attention of its input's query heads over what the state holds, with scores multiplied by {@code scale}.
     *
     * @param sinks for each head, one more score, whose value is zero
     * @param partial whether each head's log-sum-exp of its scores follows the heads
     */
    record Attend(
            KvState state,
            int queryHeads,
            float scale,
            @Nullable Weight sinks,
            boolean partial) implements Op {
        public Attend(KvState state, int queryHeads, float scale) {
            this(state, queryHeads, scale, null, !state.stripe().isWhole());
        }

        public int outputWidth() {
            return queryHeads * (state.headSize() + (partial ? 1 : 0));
        }

        @Override
        public List<Weight> weights() {
            return sinks == null ? List.of() : List.of(sinks);
        }
    }

    /** Its input has the results of some partial {@link Attend}s side by side, and its output is the attention over all. */
    record MergeAttention(int heads, int headSize, @Nullable Weight sinks) implements RowLocal {
        @Override
        public List<Weight> weights() {
            return sinks == null ? List.of() : List.of(sinks);
        }
    }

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
