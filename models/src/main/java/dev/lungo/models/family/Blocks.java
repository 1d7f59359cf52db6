package dev.lungo.models.family;

import dev.lungo.graph.Graph;
import dev.lungo.graph.Value;
import java.util.function.UnaryOperator;

/** The parts that most families have in common. */
final class Blocks {
    private Blocks() {}

    static Value embedding(Graph g, Config c) {
        return g.embedTokens(g.weight("token_embd", c.vocabulary(), c.width()))
                .scale(c.tweaks().embeddingScale());
    }

    static Value queries(Graph g, Layer l, Value x) {
        return g.heads("attn_q", x, l.queryHeads(), l.headSize()); // [tokens, heads, headSize]
    }

    static Value keys(Graph g, Layer l, Value x) {
        return g.heads("attn_k", x, l.kvHeads(), l.headSize());
    }

    static Value values(Graph g, Layer l, Value x) {
        return g.heads("attn_v", x, l.kvHeads(), l.headSize());
    }

    static Value attention(Graph g, Config c, Layer l, Value x) {
        Value q = queries(g, l, x);
        Value k = keys(g, l, x);
        Value v = values(g, l, x);
        return g.linear(
                "attn_output",
                g.attend(q.rotate(l.rope()), k.rotate(l.rope()), v, l.mask(), l.scale())
                        .joinHeads(),
                c.width());
    }

    /** Attention before its output layer, with each query and key head normalised before it is rotated. */
    static Value normedAttention(Graph g, Config c, Layer l, Value q, Value x) {
        Value k = keys(g, l, x);
        Value v = values(g, l, x);
        q = g.rmsNorm("attn_q_norm", q, c.epsilon()).rotate(l.rope());
        k = g.rmsNorm("attn_k_norm", k, c.epsilon()).rotate(l.rope());
        return g.attend(q, k, v, l.mask(), l.scale()).joinHeads();
    }

    /** The layer's experts if it has any, or else one feed-forward gated by SiLU. */
    static Value feedForward(Graph g, Config c, Layer l, Value x) {
        return l.mixture()
                .map(mixture -> g.experts(
                        x,
                        g.linear("ffn_gate_inp", x, mixture.experts()),
                        mixture,
                        c.tweaks().gating(),
                        null))
                .orElseGet(() -> gated(g, "", l.feedForwardWidth(), Value::silu, x));
    }

    static Value gated(Graph g, String suffix, int width, UnaryOperator<Value> activation, Value x) {
        Value gate = g.linear("ffn_gate" + suffix, x, width);
        Value up = g.linear("ffn_up" + suffix, x, width);
        return g.linear("ffn_down" + suffix, activation.apply(gate).multiply(up), x.width());
    }

    /** From a decoder's normalised last layer. Rows that are not sampled are dropped as early as can be. */
    static Value head(Graph g, Config c, Value x) {
        return switch (c.purpose()) {
            case Purpose.Embed embed -> x.pool(embed.pooling());
            case Purpose.Rank rank -> g.linear("cls.output", x.sampledRows(), rank.labels());
            case Purpose.Generate _ ->
                g.linear("output", x.sampledRows(), c.vocabulary())
                        .scale(1.0 / c.tweaks().logitDivisor())
                        .softCap(c.tweaks().logitCap());
        };
    }
}
