package dev.lungo.models.family;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Mixture;
import dev.lungo.graph.ir.Rope;
import java.util.Optional;

/**
 * One block's sizes. It mixes tokens by a delta net if it has one, and otherwise by attention.
 *
 * @param rope {@link Config#NO_ROPE} where positions are learned, or left out
 * @param scale of attention's scores
 * @param keysFrom the layer whose keys and values it attends to, mostly its own index
 * @param feedForwardWidth of its dense feed-forward or shared expert, if it has either
 */
public record Layer(
        int index,
        int queryHeads,
        int kvHeads,
        int headSize,
        Mask mask,
        Rope rope,
        float scale,
        int keysFrom,
        boolean valuesAreKeys,
        Optional<DeltaShape> delta,
        int feedForwardWidth,
        Optional<Mixture> mixture) {
    public String name() {
        return "blk." + index;
    }
}
