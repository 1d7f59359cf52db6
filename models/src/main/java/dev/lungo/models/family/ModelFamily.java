package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Rope;
import java.util.List;
import java.util.Set;

/** One architecture's forward pass, over weights with GGUF's names. A tied head is found as {@code output}. */
public interface ModelFamily {
    static List<ModelFamily> all() {
        return List.of(new Llama(), new Qwen2(), new Qwen3(), new Gpt2());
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

    /** How llama.cpp's converter leaves the rows of query and key heads. */
    default Rope.Pairing ggufPairing() {
        return Rope.Pairing.HALVES;
    }

    Value logits(Graph g, Config c);
}
