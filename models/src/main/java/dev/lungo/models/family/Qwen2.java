package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import java.util.Set;

/** Qwen2 and Qwen2.5: Llama with biases on its queries, keys and values. */
final class Qwen2 implements ModelFamily {
    @Override
    public String architecture() {
        return "qwen2";
    }

    @Override
    public Set<String> biased() {
        return Set.of("attn_q", "attn_k", "attn_v");
    }

    @Override
    public Value logits(Graph g, Config c) {
        return new Llama().logits(g, c);
    }
}
