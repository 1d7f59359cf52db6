package dev.lungo.graph.ir;

import java.util.List;

/** One use of an op. The name is the scope that built it, such as {@code blk.3.attn_q}. */
public record Node(String name, Op op, List<Tensor> inputs, List<Tensor> outputs) {
    public Node {
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
    }

    public Tensor input() {
        return inputs.getFirst();
    }

    public Tensor output() {
        return outputs.getFirst();
    }
}
