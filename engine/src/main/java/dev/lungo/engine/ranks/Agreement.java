package dev.lungo.engine.ranks;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.Capacity;
import dev.lungo.graph.backend.Release;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.weights.Weight;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/** What all ranks of a job must have in common. The sizes of the queue and the cache are rank 0's alone. */
final class Agreement {
    private static final int SAMPLED_ROWS = 4;

    private Agreement() {}

    static Map<String, String> facts(LoadOptions options, Network network, int trainedContext) {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("Lungo's version", Release.version());
        facts.put("device", options.device().split(":", -1)[0]);
        facts.put(
                "same-bits",
                Boolean.toString(options.sameBits() || options.device().equals("cpu")));
        facts.put("cp", Integer.toString(options.contextParallel()));
        facts.put("cp-mode", options.cpMode().orElse("unset"));
        facts.put("tp", Integer.toString(options.tensorParallel()));
        facts.put("check", options.collectiveCheck());
        facts.put("timeout", options.collectiveTimeout().toMillis() + " ms");
        facts.put("quantize", options.quantize().orElse("unset"));
        facts.put("kv-type", options.kvType());
        facts.put(
                "context",
                options.context().isPresent()
                        ? Integer.toString(options.context().getAsInt())
                        : "unset");
        facts.put("step-tokens", Integer.toString(Capacity.wantedStepTokens(options)));
        facts.put(
                "the model",
                "%d layers, a context of %d, %,d bytes of weights and the checksum %08x"
                        .formatted(
                                network.states().size(),
                                trainedContext,
                                network.weights().stream()
                                        .mapToLong(Weight::bytes)
                                        .sum(),
                                checksum(network)));
        return facts;
    }

    static String encode(Map<String, String> facts) {
        return facts.entrySet().stream()
                .map(fact -> fact.getKey() + "=" + fact.getValue())
                .collect(Collectors.joining("\n"));
    }

    static Map<String, String> decode(String text) {
        Map<String, String> facts = new LinkedHashMap<>();
        text.lines().map(line -> line.split("=", 2)).forEach(parts -> facts.put(parts[0], parts[parts.length - 1]));
        return facts;
    }

    /** @throws LungoException with the first fact in which a rank differs from rank 0 */
    static void require(List<Map<String, String>> byRank) {
        byRank.getFirst().forEach((name, expected) -> {
            for (int rank = 1; rank < byRank.size(); rank++) {
                String actual = byRank.get(rank).getOrDefault(name, "nothing");
                if (!actual.equals(expected)) {
                    throw new LungoException(
                            "The ranks differ in %s: rank 0 has %s, and rank %d has %s. Start them all alike."
                                    .formatted(name, expected, rank, actual));
                }
            }
        });
    }

    /** Of the graph, and of a few rows of every weight: reading them all would undo what dividing them saves. */
    private static long checksum(Network network) {
        CRC32C sum = new CRC32C();
        for (Node node : network.nodes()) {
            String constants = switch (node.op()) {
                case Op.Norm norm -> Float.toString(norm.epsilon());
                case Op.RotaryTable(Rope rope) ->
                    Arrays.toString(rope.frequencies()) + rope.pairing() + rope.magnitude();
                case Op.Attend attend -> attend.state() + " " + attend.scale();
                case Op.SoftCap _, Op.ClampedGate _, Op.Pool _ -> node.op().toString();
                case Op.Experts experts -> experts.mixture() + " " + experts.gating();
                default -> "";
            };
            sum.update((node.name() + node.outputs() + constants).getBytes(UTF_8));
        }
        for (Weight weight : network.weights()) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment row = arena.allocate(weight.rowBytes(), 64);
                for (long i = 0; i < SAMPLED_ROWS; i++) {
                    weight.read((int) (i * (weight.rows() - 1) / (SAMPLED_ROWS - 1)), 1, row);
                    sum.update(row.toArray(JAVA_BYTE));
                }
            }
        }
        return sum.getValue();
    }
}
