package dev.lungo.cpu.kernel;

import java.util.Locale;

/**
 * How attention is cut up. No choice here changes its bits.
 *
 * @param tileRows query heads and tokens that share each load of keys and values
 * @param taskRows the same for each pass over a segment; at most {@link #MAX_TASK_ROWS}
 * @param split whether threads share a decoding request's segments
 */
public record AttentionPlan(int tileRows, int taskRows, Split split) {
    /** Scratch memory is reserved for this many. */
    public static final int MAX_TASK_ROWS = 384;

    public enum Split {
        WHEN_IDLE,
        ALWAYS,
        NEVER
    }

    /** Its name in the plan store. */
    public String tag() {
        return "tile" + tileRows + "-task" + taskRows + "-split-" + split.name().toLowerCase(Locale.ROOT);
    }
}
