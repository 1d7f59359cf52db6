package dev.lungo.graph.compile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryPlanTest {
    /** A planned range, the node that first writes it, and all that use it. */
    private record Tenant(MemoryPlan.Range range, int writer, Set<Integer> users, boolean outlivesTheRun) {}

    /** That keeps live ranges apart in any order of running, and makes no node wait for more than its inputs. */
    @Test
    void aRangeIsReusedOnlyByANodeThatAlreadyWaitsForAllItsUsers() {
        int reuses = 0;
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Network written = RandomNetworks.of(seed);
            Network network = seed % 2 == 0 ? written : Passes.optimize(written, FakeWeights::inputFormat);
            int rows = random.nextInt(1, 6);
            long[] workspaces = network.nodes().stream()
                    .mapToLong(_ -> random.nextBoolean() ? 0 : random.nextInt(3000))
                    .toArray();
            MemoryPlan plan = plan(network, rows, workspaces);
            List<Tenant> tenants = tenants(network, plan, rows, workspaces);
            List<Set<Integer>> awaited = awaited(network.nodes());
            for (int i = 0; i < tenants.size(); i++) {
                Tenant later = tenants.get(i);
                assertThat(later.range().offset() % 64)
                        .as("seed %d: alignment", seed)
                        .isZero();
                assertThat(later.range().end())
                        .as("seed %d", seed)
                        .isBetween(later.range().length(), plan.bytes());
                for (Tenant earlier : tenants.subList(0, i)) {
                    if (Math.max(earlier.range().offset(), later.range().offset())
                            < Math.min(earlier.range().end(), later.range().end())) {
                        reuses++;
                        assertThat(!earlier.outlivesTheRun()
                                        && awaited.get(later.writer()).containsAll(earlier.users()))
                                .as("seed %d: %s may follow %s", seed, later, earlier)
                                .isTrue();
                    }
                }
            }
        }
        assertThat(reuses).isGreaterThan(1000);
    }

    @Test
    void aChainOfAnyLengthNeedsTwoTensors() {
        Network network = FakeWeights.network((_, embedded) -> {
            Value x = embedded;
            for (int i = 0; i < 50; i++) {
                x = x.silu();
            }
            return x.sampledRows();
        });
        MemoryPlan plan = plan(network, 10, new long[network.nodes().size()]);
        assertThat(plan.bytes()).isEqualTo(2 * 10 * 4L * FakeWeights.WIDTH);
    }

    @Test
    void aBranchDoesNotReuseWhatAnotherBranchHasFinishedWith() {
        Network network =
                FakeWeights.network((_, x) -> x.silu().silu().add(x.geluTanh()).sampledRows());
        MemoryPlan plan = plan(network, 1, new long[network.nodes().size()]);
        assertThat(network.nodes().subList(0, 4))
                .map(node -> plan.of(node.output()))
                .doesNotHaveDuplicates();
    }

    private static MemoryPlan plan(Network network, int rows, long[] workspaces) {
        return new MemoryPlan(network, tensor -> (long) rows * tensor.strideBytes(), workspaces);
    }

    /** In the order of their writers. */
    private static List<Tenant> tenants(Network network, MemoryPlan plan, int rows, long[] workspaces) {
        List<Node> nodes = network.nodes();
        List<Tenant> tenants = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            for (Tensor tensor : nodes.get(i).outputs()) {
                Set<Integer> users = new HashSet<>(Set.of(i));
                IntStream.range(0, nodes.size())
                        .filter(n -> nodes.get(n).inputs().contains(tensor))
                        .forEach(users::add);
                assertThat(plan.of(tensor).length()).isEqualTo((long) rows * tensor.strideBytes());
                tenants.add(new Tenant(plan.of(tensor), i, users, tensor.equals(network.logits())));
            }
            assertThat(plan.workspace(i).length()).isEqualTo(workspaces[i]);
            tenants.add(new Tenant(plan.workspace(i), i, Set.of(i), false));
        }
        return tenants;
    }

    /** For each node, those whose results reach it. */
    private static List<Set<Integer>> awaited(List<Node> nodes) {
        List<Set<Integer>> awaited = new ArrayList<>();
        for (Node node : nodes) {
            Set<Integer> own = new HashSet<>();
            for (int i = 0; i < awaited.size(); i++) {
                boolean throughCache = node.op() instanceof Op.Attend attend
                        && nodes.get(i).op().equals(new Op.StoreKv(attend.state()));
                if (throughCache || !Collections.disjoint(nodes.get(i).outputs(), node.inputs())) {
                    own.add(i);
                    own.addAll(awaited.get(i));
                }
            }
            awaited.add(own);
        }
        return awaited;
    }
}
