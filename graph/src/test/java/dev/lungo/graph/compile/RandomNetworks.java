package dev.lungo.graph.compile;

import static dev.lungo.graph.compile.FakeWeights.WIDTH;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Rope;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Networks of every op, with shared values, dead ends, parallel branches and several selections of sampled rows. */
final class RandomNetworks {
    private static final Rope ROPE = new Rope(new float[4], 1, Rope.Pairing.HALVES);

    private RandomNetworks() {}

    static Network of(long seed) {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        return FakeWeights.network((g, embedded) -> {
            List<Value> all = new ArrayList<>(List.of(embedded));
            for (int i = random.nextInt(30); i > 0; i--) {
                Graph scope = g.scope("all" + i);
                all.add(
                        switch (random.nextInt(8)) {
                            case 0 ->
                                scope.attend(pick(all, random), pick(all, random), pick(all, random), Mask.CAUSAL);
                            case 1 -> pick(all, random).rotate(ROPE);
                            default -> rowLocal(scope, all, random);
                        });
            }
            List<Value> sampled = new ArrayList<>(List.of(all.getLast().sampledRows()));
            for (int i = random.nextInt(6); i > 0; i--) {
                sampled.add(
                        random.nextInt(4) == 0
                                ? pick(all, random).sampledRows()
                                : rowLocal(g.scope("sampled" + i), sampled, random));
            }
            return pick(sampled, random);
        });
    }

    private static Value rowLocal(Graph g, List<Value> values, Random random) {
        Value x = pick(values, random);
        Value y = pick(values, random);
        String weight = List.of("plain", "float", "biased").get(random.nextInt(3));
        return switch (random.nextInt(9)) {
            case 0 -> x.add(y);
            case 1 -> x.multiply(y);
            case 2 -> x.silu();
            case 3 -> x.multiply(y.geluTanh());
            case 4 -> x.add(g.linear(weight, y, WIDTH));
            case 5 -> g.rmsNorm("norm", x, 1e-5f);
            default -> g.linear(weight, x, WIDTH);
        };
    }

    /** Mostly a recent one, so that chains grow long. */
    private static Value pick(List<Value> values, Random random) {
        return values.get(values.size() - 1 - random.nextInt(Math.min(values.size(), random.nextInt(4) == 0 ? 99 : 3)));
    }
}
