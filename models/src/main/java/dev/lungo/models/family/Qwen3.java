package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Mask;

/** Qwen3: a pre-norm decoder that normalises each query and key head before rotating it. */
final class Qwen3 implements ModelFamily {
    @Override
    public String architecture() {
        return "qwen3";
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = g.embedTokens(g.weight("token_embd", c.vocabulary(), c.width())); // [tokens, width]
        for (int i = 0; i < c.layers(); i++) {
            Graph layer = g.scope("blk." + i);
            x = x.add(attention(layer, c, c.mask(i), layer.rmsNorm("attn_norm", x, c.epsilon())));
            x = x.add(Llama.feedForward(layer, c, layer.rmsNorm("ffn_norm", x, c.epsilon())));
        }
        Value wanted = g.rmsNorm("output_norm", x.sampledRows(), c.epsilon());
        return g.linear("output", wanted, c.vocabulary()); // [sampled, vocabulary]
    }

    private static Value attention(Graph g, Config c, Mask mask, Value x) {
        Value q = g.heads("attn_q", x, c.queryHeads(), c.headSize()); // [tokens, heads, headSize]
        Value k = g.heads("attn_k", x, c.kvHeads(), c.headSize());
        Value v = g.heads("attn_v", x, c.kvHeads(), c.headSize());
        q = g.rmsNorm("attn_q_norm", q, c.epsilon()).rotate(c.rope());
        k = g.rmsNorm("attn_k_norm", k, c.epsilon()).rotate(c.rope());
        return g.linear("attn_output", g.attend(q, k, v, mask).joinHeads(), c.width());
    }
}
