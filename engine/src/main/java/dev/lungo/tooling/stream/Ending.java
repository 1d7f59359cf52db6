package dev.lungo.tooling.stream;

import dev.lungo.FinishReason;

/**
 * How a reply ended.
 *
 * @param withinCall whether its last tool call was cut off
 * @param cachedTokens the prompt's tokens that did not have to be computed
 */
public record Ending(
        FinishReason reason,
        boolean withinCall,
        int[] tokens,
        int cachedTokens,
        long prefillNanos,
        long decodeNanos,
        int drafted,
        int accepted) {}
