package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Rope;
import java.util.List;
import java.util.Set;

/**
 * Llama: a pre-norm decoder with rotary positions and a gated feed-forward. Mistral adds a sliding window, Mixtral
 * experts, Granite scales, and SmolLM3 layers without rotation. Qwen2 has biases, and Phi-3 fused weights.
 */
record Llama(String architecture, List<String> modelTypes, Rope.Pairing ggufPairing, Set<String> biased)
        implements ModelFamily {
    static final List<ModelFamily> KIN = List.of(
            new Llama("llama", List.of("llama", "mistral", "mixtral"), Rope.Pairing.NEIGHBOURS, Set.of()),
            new Llama("granite", List.of("granite"), Rope.Pairing.NEIGHBOURS, Set.of()),
            new Llama("smollm3", List.of("smollm3"), Rope.Pairing.NEIGHBOURS, Set.of()),
            new Llama("phi3", List.of("phi3"), Rope.Pairing.HALVES, Set.of()),
            new Llama("qwen2", List.of("qwen2"), Rope.Pairing.HALVES, Set.of("attn_q", "attn_k", "attn_v")));

    @Override
    public Value logits(Graph g, Config c) {
        float damping = c.tweaks().residualScale();
        Value x = Blocks.embedding(g, c); // [tokens, width]
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            x = x.add(Blocks.attention(layer, c, l, layer.rmsNorm("attn_norm", x, c.epsilon()))
                    .scale(damping));
            x = x.add(Blocks.feedForward(layer, c, l, layer.rmsNorm("ffn_norm", x, c.epsilon()))
                    .scale(damping));
        }
        return Blocks.head(g, c, g.rmsNorm("output_norm", x, c.epsilon())); // [sampled, vocabulary]
    }
}
