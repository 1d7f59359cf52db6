package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import java.util.List;

/** Qwen3, dense or with experts: a pre-norm decoder that normalises each query and key head before rotating it. */
record Qwen3(String architecture, List<String> modelTypes) implements ModelFamily {
    @Override
    public boolean judges() {
        return architecture.equals("qwen3");
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = Blocks.embedding(g, c); // [tokens, width]
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            Value normed = layer.rmsNorm("attn_norm", x, c.epsilon());
            Value mixed = Blocks.normedAttention(layer, c, l, Blocks.queries(layer, l, normed), normed);
            x = x.add(layer.linear("attn_output", mixed, c.width()));
            x = x.add(Blocks.feedForward(layer, c, l, layer.rmsNorm("ffn_norm", x, c.epsilon())));
        }
        return Blocks.head(g, c, g.rmsNorm("output_norm", x, c.epsilon()));
    }
}
