package dev.lungo.engine.sample;

import dev.lungo.graph.backend.Program;

/** One position's logits, still on the device. A reader fetches all of them, or only the highest. */
public interface LogitsRow {
    /** The array may be overwritten, but not kept. */
    float[] readAll();

    /** As {@link Program#mostLikeliest}. */
    int mostLikeliest();

    /** As {@link Program#readLikeliest}. */
    void readLikeliest(int vocabulary, int count, int[] tokens, float[] logits);
}
