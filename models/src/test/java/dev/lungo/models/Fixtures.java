package dev.lungo.models;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.Weight;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The models under {@code fixtures/}, and ways to look at a network. */
final class Fixtures {
    private static final Path ROOT = Path.of(System.getProperty("lungo.root"), "fixtures");

    private Fixtures() {}

    static Path model(String name) {
        return ROOT.resolve("models").resolve(name);
    }

    static Path loading(String name) {
        return ROOT.resolve("loading").resolve(name);
    }

    static Path copy(Path folder, Path into) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.copy(file, into.resolve(file.getFileName()));
            }
        }
        return into;
    }

    /** Writes JSON that is spelled with single quotes. */
    static void json(Path file, String json) throws IOException {
        Files.writeString(file, json.replace('\'', '"'));
    }

    /** Appends members to a folder's configuration, where they override earlier ones. */
    static Path configure(Path folder, String members) throws IOException {
        String config = Files.readString(folder.resolve("config.json"));
        json(folder.resolve("config.json"), config.substring(0, config.lastIndexOf('}')) + "," + members + "}");
        return folder;
    }

    static Node node(Network network, String name) {
        return network.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static Weight weight(Network network, String node) {
        return node(network, node).op().weights().getFirst();
    }

    static Rope rope(Path model) {
        try (Checkpoint checkpoint = Checkpoint.open(model)) {
            return ((Op.RotaryTable)
                            node(checkpoint.network(null), "blk.0.rotary_table").op())
                    .rope();
        }
    }

    /** Each layer's window, with 0 for none. */
    static List<Integer> windows(Path model) {
        try (Checkpoint checkpoint = Checkpoint.open(model)) {
            return checkpoint.network(null).states().stream()
                    .map(state -> state.mask().window() % Integer.MAX_VALUE)
                    .toList();
        }
    }

    /** A line per node, with a hash of each weight's values. */
    static List<String> contents(Path model) {
        try (Checkpoint checkpoint = Checkpoint.open(model)) {
            return checkpoint.network(null).nodes().stream()
                    .map(node -> node.name()
                            + node.outputs()
                            + node.op().weights().stream()
                                    .map(weight -> Arrays.hashCode(BlockDecoder.decode(weight)))
                                    .toList())
                    .toList();
        }
    }

    static void load(Path model) {
        try (Checkpoint checkpoint = Checkpoint.open(model)) {
            checkpoint.network(null);
        }
    }

    static void assertRefused(Path model, String... words) {
        assertThatThrownBy(() -> load(model))
                .isInstanceOf(ModelFileException.class)
                .hasMessageContainingAll(words)
                .hasMessageNotContaining("\n");
    }
}
