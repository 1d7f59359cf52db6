package dev.lungo.testing;

import dev.lungo.engine.schedule.PagePool;
import dev.lungo.engine.schedule.SeatPool;
import java.util.function.IntConsumer;

/** Page pools for one rank of a program whose state is all in pages. */
public final class Pools {
    private Pools() {}

    public static PagePool of(int pages, boolean sharing, IntConsumer onFree) {
        return new PagePool(pages, 1, sharing, onFree, new SeatPool(0, false, (_, _, _) -> {}, _ -> {}));
    }
}
