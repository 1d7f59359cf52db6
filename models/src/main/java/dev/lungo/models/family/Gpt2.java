package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Mask;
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
        Value x = g.embedTokens(g.weight("token_embd", c.vocabulary(), c.width())); // [tokens, width]
        x = x.add(g.embedPositions(g.weight("position_embd", c.contextLength(), c.width())));
        for (int i = 0; i < c.layers(); i++) {
            Graph layer = g.scope("blk." + i);
            x = x.add(attention(layer, c, c.mask(i), layer.layerNorm("attn_norm", x, c.epsilon())));
            x = x.add(feedForward(layer, c, layer.layerNorm("ffn_norm", x, c.epsilon())));
        }
        Value wanted = g.layerNorm("output_norm", x.sampledRows(), c.epsilon());
        return g.linear("output", wanted, c.vocabulary()); // [sampled, vocabulary]
    }

    private static Value attention(Graph g, Config c, Mask mask, Value x) {
        Value q = g.heads("attn_q", x, c.queryHeads(), c.headSize()); // [tokens, heads, headSize]
        Value k = g.heads("attn_k", x, c.kvHeads(), c.headSize());
        Value v = g.heads("attn_v", x, c.kvHeads(), c.headSize());
        return g.linear("attn_output", g.attend(q, k, v, mask).joinHeads(), c.width());
    }

    private static Value feedForward(Graph g, Config c, Value x) {
        return g.linear("ffn_down", g.linear("ffn_up", x, c.feedForwardWidth()).geluTanh(), c.width());
    }
}
