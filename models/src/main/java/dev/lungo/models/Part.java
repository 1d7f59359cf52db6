package dev.lungo.models;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.Mixture;
import dev.lungo.graph.weights.Run;
import dev.lungo.models.family.Layer;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a layer's outputs lie in a larger tensor, if the file has fused it with others.
 *
 * @param outputs of the larger one
 */
record Part(String whole, int outputs, List<Run> runs) {
    /** Null for a layer that is never fused. */
    static @Nullable Part of(String name, Layer l, boolean gatesQueries) {
        int heads = l.queryHeads() * l.headSize();
        int queries = gatesQueries ? 2 * heads : heads;
        int keys = l.kvHeads() * l.headSize();
        int hidden = l.mixture().map(Mixture::width).orElse(0);
        return switch (name) {
            case "attn_q", "attn_k", "attn_v" ->
                among("attn_qkv", "qkv".indexOf(name.charAt(5)), queries, keys, l.valuesAreKeys() ? 0 : keys);
            case "attn_query", "attn_query_gate" ->
                new Part(
                        "attn_q",
                        queries,
                        IntStream.range(0, l.queryHeads())
                                .mapToObj(head -> new Run(
                                        (2 * head + (name.endsWith("gate") ? 1 : 0)) * l.headSize(), l.headSize()))
                                .toList());
            case "ffn_gate", "ffn_up" ->
                among("ffn_gate_up", name.equals("ffn_up") ? 1 : 0, l.feedForwardWidth(), l.feedForwardWidth());
            case "ffn_gate_exps", "ffn_up_exps" ->
                among("ffn_gate_up_exps", name.equals("ffn_up_exps") ? 1 : 0, hidden, hidden);
            default -> l.delta().map(shape -> ofDeltaNet(name, shape)).orElse(null);
        };
    }

    private static @Nullable Part ofDeltaNet(String name, DeltaShape shape) {
        return switch (name) {
            case "ssm_q", "ssm_k", "ssm_v" ->
                among(
                        "attn_qkv",
                        "qkv".indexOf(name.charAt(4)),
                        shape.keyWidth(),
                        shape.keyWidth(),
                        shape.valueWidth());
            case "attn_qkv", "attn_gate" ->
                among("attn_qkv_gate", name.equals("attn_gate") ? 1 : 0, shape.channels(), shape.valueWidth());
            case "ssm_beta", "ssm_alpha" ->
                among("ssm_beta_alpha", name.equals("ssm_alpha") ? 1 : 0, shape.valueHeads(), shape.valueHeads());
            default -> null;
        };
    }

    private static Part among(String whole, int index, int... sizes) {
        return new Part(
                whole,
                IntStream.of(sizes).sum(),
                List.of(new Run(IntStream.of(sizes).limit(index).sum(), sizes[index])));
    }
}
