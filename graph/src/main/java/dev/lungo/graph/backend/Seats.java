package dev.lungo.graph.backend;

import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Network;
import java.util.List;

/**
 * Room for the state that a sequence cannot share page by page: its recurrent layers, and the rings in which its
 * windowed layers keep only their latest pages. A seat holds that for a running sequence, or a snapshot of it.
 *
 * @param ringPages in one seat's ring, on one rank; 0 if windowed layers keep every page, as others do
 */
public record Seats(int count, int ringPages) {
    public static final Seats NONE = new Seats(0, 0);

    /** A ring holds the window of a step's first token and the whole step. 0 if that is no less than the context. */
    public static int ringPages(List<KvState> states, int stepTokens, int context, int stripes) {
        long window = states.stream()
                .map(KvState::mask)
                .filter(Mask::isWindow)
                .mapToInt(Mask::window)
                .max()
                .orElse(0);
        long pages = Math.ceilDiv(window + stepTokens - 1, StepLimits.PAGE) + 1;
        return window == 0 || pages >= StepLimits.pagesFor(context) ? 0 : Math.ceilDiv((int) pages, stripes);
    }

    public boolean holds(KvState state) {
        return ringPages > 0 && state.mask().isWindow();
    }

    /** @param index of the page among those of its sequence that this rank holds */
    public int page(int seat, int index) {
        return seat * ringPages + index % ringPages;
    }

    /** Of one seat. */
    public long bytes(Network network, KvType type) {
        return (long) ringPages
                        * StepLimits.PAGE
                        * type.bytesPerToken(
                                network.states().stream().filter(this::holds).toList())
                + network.recurrences().stream()
                        .mapToLong(DeltaShape::stateBytes)
                        .sum();
    }

    /** What one more token costs outside its seat. */
    public long bytesPerToken(Network network, KvType type) {
        return type.bytesPerToken(
                network.states().stream().filter(state -> !holds(state)).toList());
    }
}
