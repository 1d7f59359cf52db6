package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Rope;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One architecture's forward pass, over weights with GGUF's names. A tied head is found as {@code output}. */
public interface ModelFamily {
    static List<ModelFamily> all() {
        return Stream.concat(
                        Llama.KIN.stream(),
                        Stream.of(
                                new Qwen3("qwen3", List.of("qwen3")),
                                new Qwen3("qwen3moe", List.of("qwen3_moe")),
                                new Qwen35("qwen35", List.of("qwen3_5", "qwen3_5_text")),
                                new Qwen35("qwen35moe", List.of("qwen3_5_moe", "qwen3_5_moe_text")),
                                new Gemma3(),
                                new Gemma4(),
                                new GptOss(),
                                new Gpt2(),
                                new Bert()))
                .toList();
    }

    /** GGUF's {@code general.architecture}. */
    String architecture();

    /** The values of {@code model_type} in {@code config.json}. */
    default List<String> modelTypes() {
        return List.of(architecture());
    }

    /** The layers that have a bias in every model of the family. */
    default Set<String> biased() {
        return Set.of();
    }

    /** Whether positions come from a learned table, and not from rotation. */
    default boolean learnsPositions() {
        return false;
    }

    /** Whether its tokens see later ones too, so that it cannot generate. */
    default boolean isEncoder() {
        return false;
    }

    /** Whether its rerankers are asked about a document in a chat, and answer yes or no. */
    default boolean judges() {
        return false;
    }

    /** How llama.cpp's converter leaves the rows of query and key heads. */
    default Rope.Pairing ggufPairing() {
        return Rope.Pairing.HALVES;
    }

    /** A row for each sampled token: its logits, or what else the model's {@link Purpose} is. */
    Value logits(Graph g, Config c);
}
