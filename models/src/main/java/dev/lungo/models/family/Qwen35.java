package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.DeltaShape;
import java.util.List;

/** Qwen3.5: gated delta nets, with gated attention in every few layers. Its experts come with a shared one. */
record Qwen35(String architecture, List<String> modelTypes) implements ModelFamily {
    @Override
    public Value logits(Graph g, Config c) {
        Value x = Blocks.embedding(g, c); // [tokens, width]
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            Value normed = layer.rmsNorm("attn_norm", x, c.epsilon());
            x = x.add(
                    l.delta().isPresent()
                            ? deltaNet(layer, c, l.delta().get(), normed)
                            : attention(layer, c, l, normed));
            x = x.add(feedForward(layer, c, l, layer.rmsNorm("post_attention_norm", x, c.epsilon())));
        }
        return Blocks.head(g, c, g.rmsNorm("output_norm", x, c.epsilon()));
    }

    private static Value deltaNet(Graph g, Config c, DeltaShape shape, Value x) {
        Value gate = g.linear("attn_gate", x, shape.valueWidth());
        Value recalled = g.deltaRule(
                shape,
                g.linear("ssm_q", x, shape.keyWidth()),
                g.linear("ssm_k", x, shape.keyWidth()),
                g.linear("ssm_v", x, shape.valueWidth()),
                g.linear("ssm_beta", x, shape.valueHeads()),
                g.linear("ssm_alpha", x, shape.valueHeads())); // [tokens, valueHeads, valueSize]
        Value normed = g.rmsNorm("ssm_norm", recalled, c.epsilon()).joinHeads();
        return g.linear("ssm_out", normed.multiply(gate.silu()), c.width());
    }

    private static Value attention(Graph g, Config c, Layer l, Value x) {
        Value q = g.heads("attn_query", x, l.queryHeads(), l.headSize());
        Value gate = g.linear("attn_query_gate", x, q.width());
        return g.linear("attn_output", Blocks.normedAttention(g, c, l, q, x).gatedBy(gate), c.width());
    }

    private static Value feedForward(Graph g, Config c, Layer l, Value x) {
        Value own = Blocks.feedForward(g, c, l, x);
        if (l.mixture().isEmpty()) {
            return own;
        }
        Value shared = Blocks.gated(g, "_shexp", l.feedForwardWidth(), Value::silu, x);
        return own.add(shared.gatedBy(g.linear("ffn_gate_inp_shexp", x, 1)));
    }
}
