package dev.lungo.cuda.rows;

import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import org.jspecify.annotations.Nullable;

/**
 * What a layer does to its query and key heads before attention, which the kernel that stores them does on the way.
 *
 * @param queryNorm null if and only if {@code keyNorm} is; both are RMS norms with one epsilon and no bias
 */
public record HeadSteps(
        Op.@Nullable Norm queryNorm,
        Op.@Nullable Norm keyNorm,
        @Nullable Rope rope) {}
