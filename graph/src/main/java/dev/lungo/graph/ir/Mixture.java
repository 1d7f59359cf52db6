package dev.lungo.graph.ir;

/**
 * A layer of experts, each a gated feed-forward.
 *
 * @param used how many each token goes through
 * @param width of an expert's hidden layer
 * @param renormalises whether the softmax is over the chosen experts alone
 */
public record Mixture(int experts, int used, int width, boolean renormalises) {
    public static final int MAX_EXPERTS = 1024;
    public static final int MAX_USED = 64;
}
