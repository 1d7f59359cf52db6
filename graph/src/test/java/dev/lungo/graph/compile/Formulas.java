package dev.lungo.graph.compile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers the formula behind each tensor, so that two networks compute the same if their logits' numbers agree. */
final class Formulas {
    private final Map<List<Object>, Integer> numbers = new HashMap<>();

    /** Also fails if a node reads what has not been written, or rows of the wrong kind. */
    int ofLogits(Network network) {
        Map<Object, Integer> written = new HashMap<>();
        for (Node node : network.nodes()) {
            assertThat(written.keySet()).as("what precedes %s", node.name()).containsAll(node.inputs());
            Rows read = node.op() instanceof Op.RowLocal ? node.output().rows() : Rows.TOKENS;
            assertThat(node.inputs()).as(node.name()).allMatch(input -> input.rows() == read);
            List<Integer> x = node.inputs().stream().map(written::get).toList();
            switch (node.op()) {
                case Op.Project project -> {
                    assertThat(node.outputs()).hasSameSizeAs(project.projections());
                    for (int i = 0; i < node.outputs().size(); i++) {
                        Op.Projection projection = project.projections().get(i);
                        int product = number(projection, x.getFirst());
                        if (x.size() > 1) {
                            assertThat(project.weights())
                                    .as("the weights beside a residual")
                                    .hasSize(1);
                            product = commuting(new Op.Add(), product, x.get(1));
                        }
                        written.put(node.outputs().get(i), product);
                    }
                }
                case Op.StoreKv(KvState state) -> written.put(state, number(x));
                case Op.Attend attend -> written.put(node.output(), number(attend, x, written.get(attend.state())));
                default -> written.put(node.output(), rowByRow(node.op(), x));
            }
        }
        assertThat(network.logits().rows()).isEqualTo(Rows.SAMPLED);
        return written.get(network.logits());
    }

    private int rowByRow(Op op, List<Integer> x) {
        return switch (op) {
            case Op.SelectSampled _, Op.Encode _ -> x.getFirst();
            case Op.Add _, Op.Multiply _ -> commuting(op, x.get(0), x.get(1));
            case Op.Gate(Activation f) ->
                commuting(new Op.Multiply(), number(new Op.Activate(f), x.subList(0, 1)), x.get(1));
            default -> number(op, x);
        };
    }

    private int commuting(Op op, int first, int second) {
        return number(op, Math.min(first, second), Math.max(first, second));
    }

    private int number(Object... formula) {
        return numbers.computeIfAbsent(List.of(formula), _ -> numbers.size());
    }
}
