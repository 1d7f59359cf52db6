package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.Pooling;
import java.util.List;
import java.util.Set;

/** BERT and XLM-RoBERTa: a post-norm encoder in which every token sees the whole text. */
final class Bert implements ModelFamily {
    @Override
    public String architecture() {
        return "bert";
    }

    @Override
    public List<String> modelTypes() {
        return List.of("bert", "xlm-roberta", "roberta");
    }

    @Override
    public Set<String> biased() {
        return Set.of(
                "token_embd_norm",
                "attn_q",
                "attn_k",
                "attn_v",
                "attn_output",
                "attn_output_norm",
                "ffn_up",
                "ffn_down",
                "layer_output_norm",
                "cls",
                "cls.output");
    }

    @Override
    public boolean learnsPositions() {
        return true;
    }

    @Override
    public boolean isEncoder() {
        return true;
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = Blocks.embedding(g, c) // [tokens, width]
                .add(g.embedSegments(g.weight("token_types", c.tweaks().segments(), c.width())))
                .add(g.embedPositions(g.weight("position_embd", c.lengths().most(), c.width())));
        x = g.layerNorm("token_embd_norm", x, c.epsilon());
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            x = layer.layerNorm("attn_output_norm", x.add(Blocks.attention(layer, c, l, x)), c.epsilon());
            Value fed = layer.linear(
                    "ffn_down", layer.linear("ffn_up", x, l.feedForwardWidth()).gelu(), c.width());
            x = layer.layerNorm("layer_output_norm", x.add(fed), c.epsilon());
        }
        if (c.purpose() instanceof Purpose.Rank rank) {
            return g.linear(
                    "cls.output",
                    g.linear("cls", x.pool(Pooling.FIRST), c.width()).tanh(),
                    rank.labels());
        }
        return Blocks.head(g, c, x); // [texts, width]
    }
}
