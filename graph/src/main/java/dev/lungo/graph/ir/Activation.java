package dev.lungo.graph.ir;

/** Element-wise nonlinearities. Each is x times the logistic function of a polynomial in x. */
public enum Activation {
    SILU(1, 0),
    /** GELU's tanh form, using (1 + tanh u) / 2 = logistic(2u). */
    GELU_TANH(2 * Math.sqrt(2 / Math.PI), 2 * Math.sqrt(2 / Math.PI) * 0.044715);

    private final double linear;
    private final double cubic;

    Activation(double linear, double cubic) {
        this.linear = linear;
        this.cubic = cubic;
    }

    public double linear() {
        return linear;
    }

    public double cubic() {
        return cubic;
    }
}
