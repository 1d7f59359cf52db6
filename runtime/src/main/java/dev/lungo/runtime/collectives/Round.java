package dev.lungo.runtime.collectives;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One exchange between pairs of ranks. Both lists are by rank, and null where nothing moves.
 *
 * @param reduceOp if set, what comes from every rank is combined, and all of {@code receives} are the one result
 */
record Round(
        DataType type,
        @Nullable MemorySegment[] sends,
        @Nullable MemorySegment[] receives,
        @Nullable ReduceOp reduceOp) {}
