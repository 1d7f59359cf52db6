package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mixture;
import dev.lungo.graph.weights.FloatRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gemma 4: as Gemma 3, but late layers may borrow keys and values, and each may have experts or an embedding of its own. */
final class Gemma4 implements ModelFamily {
    @Override
    public String architecture() {
        return "gemma4";
    }

    @Override
    public List<String> modelTypes() {
        return List.of("gemma4", "gemma4_text", "gemma4_unified", "gemma4_unified_text");
    }

    @Override
    public Value logits(Graph g, Config c) {
        Value x = Blocks.embedding(g, c); // [tokens, width]
        Value perLayer = c.tweaks().perLayerWidth() == 0 ? null : perLayerEmbeddings(g, c, x);
        Map<Integer, KvState> stored = new HashMap<>();
        for (Layer l : c.layers()) {
            Graph layer = g.scope(l.name());
            Value mixed = attention(layer, c, l, stored, layer.rmsNorm("attn_norm", x, c.epsilon()));
            x = x.add(layer.rmsNorm("post_attention_norm", mixed, c.epsilon()));
            x = x.add(layer.rmsNorm("post_ffw_norm", feedForward(layer, c, l, x), c.epsilon()));
            if (perLayer != null) {
                int width = c.tweaks().perLayerWidth();
                Value own = layer.linear("inp_gate", x, width)
                        .geluTanh()
                        .multiply(perLayer.columns(l.index() * width, width));
                x = x.add(layer.rmsNorm("post_norm", layer.linear("proj", own, c.width()), c.epsilon()));
            }
            x = layer.scale("layer_output_scale", x);
        }
        return Blocks.head(g, c, g.rmsNorm("output_norm", x, c.epsilon()));
    }

    private static Value perLayerEmbeddings(Graph g, Config c, Value x) {
        int width = c.tweaks().perLayerWidth();
        Value projected = g.heads("per_layer_model_proj", x, c.layers().size(), width)
                .scale(1 / Math.sqrt(c.width())); // [tokens, layers, width]
        Value looked = g.embedTokens(g.weight("per_layer_token_embd", c.vocabulary(), projected.width()));
        return g.rmsNorm("per_layer_proj_norm", projected, c.epsilon())
                .add(looked.scale(Math.sqrt(width)))
                .scale(Math.sqrt(0.5));
    }

    private static Value attention(Graph g, Config c, Layer l, Map<Integer, KvState> stored, Value x) {
        Value q = g.rmsNorm("attn_q_norm", Blocks.queries(g, l, x), c.epsilon()).rotate(l.rope());
        KvState state = stored.computeIfAbsent(l.keysFrom(), _ -> {
            Value k = Blocks.keys(g, l, x);
            Value v = l.valuesAreKeys() ? k : Blocks.values(g, l, x);
            return g.store(
                    g.rmsNorm("attn_k_norm", k, c.epsilon()).rotate(l.rope()),
                    g.rmsNorm(FloatRow.filled(l.headSize(), 1), v, c.epsilon()),
                    l.mask());
        });
        return g.linear("attn_output", g.attend(q, state, l.scale(), null).joinHeads(), c.width());
    }

    private static Value feedForward(Graph g, Config c, Layer l, Value x) {
        Value dense = Blocks.gated(g, "", l.feedForwardWidth(), Value::geluTanh, g.rmsNorm("ffn_norm", x, c.epsilon()));
        if (l.mixture().isEmpty()) {
            return dense;
        }
        Mixture mixture = l.mixture().get();
        Value routed = g.rmsNorm(g.vector("ffn_gate_inp.scale", c.width()), x, c.epsilon())
                .scale(1 / Math.sqrt(c.width()));
        Value sparse = g.experts(
                g.rmsNorm("pre_ffw_norm_2", x, c.epsilon()),
                g.linear("ffn_gate_inp", routed, mixture.experts()),
                mixture,
                c.tweaks().gating(),
                g.vector("ffn_down_exps.scale", mixture.experts()));
        return g.rmsNorm("post_ffw_norm_1", dense, c.epsilon()).add(g.rmsNorm("post_ffw_norm_2", sparse, c.epsilon()));
    }
}
