package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import java.util.Set;

/** GPT-2: a pre-norm decoder with learned positions, layer norms and a bias on everything but its head. */
final class Gpt2 implements ModelFamily {
    @Override
    public String architecture() {
        return "gpt2";
    }

    @Override
    public Set<String> biased() {
        return Set.of(
                "attn_norm",
                "attn_q",
                "attn_k",
                "attn_v",
                "attn_output",
                "ffn_norm",
                "ffn_up",
                "ffn_down",
                "output_norm");
    }

    @Override
    public boolean learnsPositions() {
        return true;
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = Blocks.embedding(g, c); // [tokens, width]
        x = x.add(g.embedPositions(g.weight("position_embd", c.lengths().most(), c.width())));
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            x = x.add(Blocks.attention(layer, c, l, layer.layerNorm("attn_norm", x, c.epsilon())));
            Value hidden = layer.linear("ffn_up", layer.layerNorm("ffn_norm", x, c.epsilon()), l.feedForwardWidth());
            x = x.add(layer.linear("ffn_down", hidden.geluTanh(), c.width()));
        }
        return Blocks.head(g, c, g.layerNorm("output_norm", x, c.epsilon()));
    }
}
