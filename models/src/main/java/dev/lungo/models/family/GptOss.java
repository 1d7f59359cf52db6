package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.KvState;
import java.util.List;
import java.util.Set;

/** gpt-oss: experts with clamped gates in every layer, and attention heads that may attend to nothing. */
final class GptOss implements ModelFamily {
    @Override
    public String architecture() {
        return "gpt-oss";
    }

    @Override
    public List<String> modelTypes() {
        return List.of("gpt_oss");
    }

    @Override
    public Set<String> biased() {
        return Set.of("ffn_gate_inp", "ffn_gate_exps", "ffn_up_exps", "ffn_down_exps");
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = Blocks.embedding(g, c); // [tokens, width]
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            x = x.add(attention(layer, c, l, layer.rmsNorm("attn_norm", x, c.epsilon())));
            x = x.add(Blocks.feedForward(layer, c, l, layer.rmsNorm("post_attention_norm", x, c.epsilon())));
        }
        return Blocks.head(g, c, g.rmsNorm("output_norm", x, c.epsilon()));
    }

    private static Value attention(Graph g, Config c, Layer l, Value x) {
        Value q = Blocks.queries(g, l, x).rotate(l.rope());
        KvState state = g.store(Blocks.keys(g, l, x).rotate(l.rope()), Blocks.values(g, l, x), l.mask());
        Value mixed = g.attend(q, state, l.scale(), g.weight("attn_sinks", 1, l.queryHeads()));
        return g.linear("attn_output", mixed.joinHeads(), c.width());
    }
}
