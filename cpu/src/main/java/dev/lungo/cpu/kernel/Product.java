package dev.lungo.cpu.kernel;

/** Rows of input times a matrix, cut into tasks that write disjoint parts of the output. */
public interface Product {
    int tasks(int tokens);

    /** Makes now whatever code this many tokens need, which {@link #run} would otherwise make on the way. */
    default void prepare(int tokens) {}

    /**
     * Each output is its initial value plus the products of its row, added in the order of the inputs.
     *
     * @param initial F32 rows, padding included, from which the sums start
     * @param initialStrideBytes 0 when every token starts from the same row, such as a bias
     */
    void run(int task, int tokens, long input, long initial, long initialStrideBytes, long output, long scratch);
}
