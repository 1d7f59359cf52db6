package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Rope;
import java.util.List;

/** Llama: a pre-norm decoder with rotary positions and a gated feed-forward. Mistral adds a sliding window. */
final class Llama implements ModelFamily {
    @Override
    public String architecture() {
        return "llama";
    }

    @Override
    public List<String> modelTypes() {
        return List.of("llama", "mistral");
    }

    @Override
    public Rope.Pairing ggufPairing() {
        return Rope.Pairing.NEIGHBOURS;
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = g.embedTokens(g.weight("token_embd", c.vocabulary(), c.width())); // [tokens, width]
        for (int i = 0; i < c.layers(); i++) {
            Graph layer = g.scope("blk." + i);
            x = x.add(attention(layer, c, c.mask(i), layer.rmsNorm("attn_norm", x, c.epsilon())));
            x = x.add(feedForward(layer, c, layer.rmsNorm("ffn_norm", x, c.epsilon())));
        }
        // Most prompt positions are never sampled, and the head is the widest matrix.
        Value wanted = g.rmsNorm("output_norm", x.sampledRows(), c.epsilon());
        return g.linear("output", wanted, c.vocabulary()); // [sampled, vocabulary]
    }

    private static Value attention(Graph g, Config c, Mask mask, Value x) {
        Value q = g.heads("attn_q", x, c.queryHeads(), c.headSize()); // [tokens, heads, headSize]
        Value k = g.heads("attn_k", x, c.kvHeads(), c.headSize());
        Value v = g.heads("attn_v", x, c.kvHeads(), c.headSize());
        Value mixed = g.attend(q.rotate(c.rope()), k.rotate(c.rope()), v, mask);
        return g.linear("attn_output", mixed.joinHeads(), c.width());
    }

    static Value feedForward(Graph g, Config c, Value x) {
        Value gate = g.linear("ffn_gate", x, c.feedForwardWidth());
        Value up = g.linear("ffn_up", x, c.feedForwardWidth());
        return g.linear("ffn_down", gate.silu().multiply(up), c.width());
    }
}
