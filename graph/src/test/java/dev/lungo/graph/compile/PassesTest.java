package dev.lungo.graph.compile;

import static dev.lungo.graph.compile.FakeWeights.WIDTH;
import static dev.lungo.graph.compile.FakeWeights.network;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.weights.Weight;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PassesTest {
    @Test
    void anActivationTimesAValueBecomesAGateFromEitherSide() {
        Network left =
                network((g, x) -> g.linear("a", x, WIDTH).silu().multiply(x).sampledRows());
        Network right =
                network((g, x) -> x.multiply(g.linear("a", x, WIDTH).silu()).sampledRows());
        for (Network network : List.of(left, right)) {
            assertThat(listing(Fusion.gates(network)))
                    .containsExactly("Lookup()", "Project(0)", "Gate(1, 0)", "SelectSampled(2) sampled");
        }
    }

    @Test
    void anActivationWithAnotherReaderStays() {
        Network network = network((_, x) -> {
            Value active = x.silu();
            return active.multiply(x).add(active).sampledRows();
        });
        assertThat(Fusion.gates(network).nodes()).isEqualTo(network.nodes());
    }

    @Test
    void aResidualBecomesTheProductsInitialSums() {
        Network network =
                network((g, x) -> x.add(g.linear("a", x.silu(), WIDTH)).sampledRows());
        assertThat(listing(Fusion.residuals(network)))
                .containsExactly("Lookup()", "Activate(0)", "Project(1, 0)", "SelectSampled(2) sampled");
    }

    @Test
    void aProductWithABiasOrAnotherReaderTakesNoResidual() {
        Network biased = network((g, x) -> x.add(g.linear("biased", x, WIDTH)).sampledRows());
        Network shared = network((g, x) -> {
            Value product = g.linear("a", x, WIDTH);
            return x.add(product).multiply(product).sampledRows();
        });
        for (Network network : List.of(biased, shared)) {
            assertThat(Fusion.residuals(network).nodes()).isEqualTo(network.nodes());
        }
    }

    @Test
    void projectionsOfOneInputShareANode() {
        Network merged = Fusion.siblingProjections(network((g, x) -> {
            Graph layer = g.scope("blk.0");
            return layer.attend(
                            layer.linear("q", x, WIDTH),
                            layer.linear("biased_k", x, WIDTH),
                            layer.linear("v", x, WIDTH),
                            Mask.CAUSAL)
                    .sampledRows();
        }));
        assertThat(listing(merged))
                .containsExactly("Lookup()", "Project(0)", "StoreKv(2, 3)", "Attend(1)", "SelectSampled(4) sampled");
        Node node = merged.nodes().get(1);
        assertThat(node.name()).isEqualTo("blk.0.q+biased_k+v");
        assertThat(node.op().weights())
                .extracting(Weight::name)
                .containsExactly("blk.0.q.weight", "blk.0.biased_k.weight", "blk.0.biased_k.bias", "blk.0.v.weight");
    }

    @Test
    void anInputIsEncodedOnceForEachFormat() {
        Network network = network((g, x) -> {
            Value y = x.silu();
            return g.linear("a", y, WIDTH)
                    .add(g.linear("b", y, WIDTH))
                    .add(g.linear("float", y, WIDTH))
                    .sampledRows();
        });
        assertThat(listing(EncodeInputs.apply(network, FakeWeights::inputFormat)))
                .containsExactly(
                        "Lookup()",
                        "Activate(0)",
                        "Encode(1) Q8",
                        "Project(2)",
                        "Project(2)",
                        "Add(3, 4)",
                        "Encode(1) PADDED_F32",
                        "Project(6)",
                        "Add(5, 7)",
                        "SelectSampled(8) sampled");
    }

    @Test
    void anOpWhoseOnlyReaderIsAProductWritesItsFormat() {
        Network network = network(
                (g, x) -> g.linear("a", g.rmsNorm("norm", x, 1e-5f), WIDTH).sampledRows());
        assertThat(listing(EncodeInputs.apply(network, FakeWeights::inputFormat)))
                .containsExactly("Lookup()", "Norm(0) Q8", "Project(1)", "SelectSampled(2) sampled");
    }

    @Test
    void rowsAreSampledRightAfterTheLastAttention() {
        Network network = network((g, x) -> {
            Value q = x.silu();
            return x.add(g.linear("a", g.attend(q, x, x, Mask.CAUSAL), WIDTH)).sampledRows();
        });
        assertThat(listing(SampleEarly.apply(network)))
                .containsExactly(
                        "Lookup()",
                        "Activate(0)",
                        "StoreKv(0, 0)",
                        "Attend(1)",
                        "SelectSampled(2) sampled",
                        "Project(3) sampled",
                        "SelectSampled(0) sampled",
                        "Add(5, 4) sampled");
    }

    @Test
    void aFeedForwardLayerEndsAsFourNodes() {
        Network network = network((g, x) -> {
            Value normal = g.rmsNorm("norm", x, 1e-5f);
            Value gated = g.linear("gate", normal, WIDTH).silu().multiply(g.linear("up", normal, WIDTH));
            return x.add(g.linear("down", gated, WIDTH)).sampledRows();
        });
        assertThat(listing(Passes.optimize(network, FakeWeights::inputFormat)))
                .containsExactly(
                        "Lookup()",
                        "SelectSampled(0) sampled",
                        "Norm(1) Q8 sampled",
                        "Project(2) sampled",
                        "Gate(3, 4) Q8 sampled",
                        "Project(5, 1) sampled");
    }

    @Test
    void noPassChangesWhatARandomNetworkComputes() {
        List<UnaryOperator<Network>> passes = List.of(
                SampleEarly::apply,
                Fusion::gates,
                Fusion::residuals,
                Fusion::siblingProjections,
                network -> EncodeInputs.apply(network, FakeWeights::inputFormat),
                network -> Passes.optimize(network, FakeWeights::inputFormat));
        for (int seed = 0; seed < 300; seed++) {
            Network network = RandomNetworks.of(seed);
            Formulas formulas = new Formulas();
            int expected = formulas.ofLogits(network);
            for (int pass = 0; pass < passes.size(); pass++) {
                Network rewritten = passes.get(pass).apply(network);
                assertThat(formulas.ofLogits(rewritten))
                        .as("seed %d, pass %d", seed, pass)
                        .isEqualTo(expected);
                assertThat(rewritten.states()).isEqualTo(network.states());
            }
        }
    }

    @Test
    void everyOpOfAnOptimisedNetworkGetsTheFormatThatItReads() {
        for (int seed = 0; seed < 300; seed++) {
            Network network = Passes.optimize(RandomNetworks.of(seed), FakeWeights::inputFormat);
            assertThat(network.logits().format()).as("seed %d", seed).isEqualTo(RowFormat.F32);
            for (Node node : network.nodes()) {
                List<Tensor> floats = new ArrayList<>(node.inputs());
                if (node.op() instanceof Op.Project project) {
                    RowFormat format = floats.removeFirst().format();
                    assertThat(project.projections())
                            .as("seed %d, %s", seed, node.name())
                            .allMatch(projection ->
                                    FakeWeights.inputFormat(projection.weight().type()) == format);
                }
                if (!(node.op() instanceof Op.RowWise)) {
                    floats.addAll(node.outputs());
                }
                assertThat(floats)
                        .as("seed %d, %s", seed, node.name())
                        .allMatch(tensor -> tensor.format() == RowFormat.F32);
            }
        }
    }

    /** Each node's op, its inputs by the order in which they were written, and what is unusual about its output. */
    private static List<String> listing(Network network) {
        List<Tensor> tensors = network.nodes().stream()
                .flatMap(node -> node.outputs().stream())
                .toList();
        List<String> lines = new ArrayList<>();
        for (Node node : network.nodes()) {
            String line = node.inputs().stream()
                    .map(input -> String.valueOf(tensors.indexOf(input)))
                    .collect(Collectors.joining(", ", node.op().getClass().getSimpleName() + "(", ")"));
            if (!node.outputs().isEmpty()) {
                line += node.output().format() == RowFormat.F32
                        ? ""
                        : " " + node.output().format();
                line += node.output().rows() == Rows.SAMPLED ? " sampled" : "";
            }
            lines.add(line);
        }
        return lines;
    }
}
