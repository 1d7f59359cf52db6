package dev.lungo.models.family;

import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;

/**
 * Numbers that only some families have.
 *
 * @param logitDivisor divides the logits, which then stay within {@code logitCap} unless that is 0
 * @param perLayerWidth of the embedding that each layer gets beside the first, or 0
 * @param segments how many texts of one input have an embedding of their own
 * @param gating between an expert's gate and up projections
 */
public record Tweaks(
        float embeddingScale,
        float residualScale,
        float logitDivisor,
        float logitCap,
        int perLayerWidth,
        int segments,
        Op.RowWise gating) {
    private static final Op.RowWise SILU_GATE = new Op.Gate(Activation.SILU);
    public static final Op.ClampedGate CLAMPED_GATE = new Op.ClampedGate(1.702f, 7);
    public static final Tweaks NONE = new Tweaks(1, 1, 1, 0, 0, 0, SILU_GATE);

    public static Tweaks scales(double embedding, double residual, double logitDivisor) {
        return new Tweaks((float) embedding, (float) residual, (float) logitDivisor, 0, 0, 0, SILU_GATE);
    }

    public static Tweaks gemma(int width, double logitCap, int perLayerWidth) {
        return new Tweaks(
                (float) Math.sqrt(width), 1, 1, (float) logitCap, perLayerWidth, 0, new Op.Gate(Activation.GELU_TANH));
    }

    public static Tweaks segments(int count) {
        return new Tweaks(1, 1, 1, 0, 0, count, SILU_GATE);
    }

    public static Tweaks gating(Op.RowWise gating) {
        return new Tweaks(1, 1, 1, 0, 0, 0, gating);
    }
}
