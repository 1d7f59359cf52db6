package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import java.util.List;

/** Gemma 3: windowed and global layers, with a norm on both sides of each part. */
final class Gemma3 implements ModelFamily {
    @Override
    public String architecture() {
        return "gemma3";
    }

    @Override
    public List<String> modelTypes() {
        return List.of("gemma3", "gemma3_text");
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = Blocks.embedding(g, c); // [tokens, width]
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            Value normed = layer.rmsNorm("attn_norm", x, c.epsilon());
            Value mixed = Blocks.normedAttention(layer, c, l, Blocks.queries(layer, l, normed), normed);
            x = x.add(layer.rmsNorm("post_attention_norm", layer.linear("attn_output", mixed, c.width()), c.epsilon()));
            Value fed = Blocks.gated(
                    layer, "", l.feedForwardWidth(), Value::geluTanh, layer.rmsNorm("ffn_norm", x, c.epsilon()));
            x = x.add(layer.rmsNorm("post_ffw_norm", fed, c.epsilon()));
        }
        return Blocks.head(g, c, g.rmsNorm("output_norm", x, c.epsilon()));
    }
}
