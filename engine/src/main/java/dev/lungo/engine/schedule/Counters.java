package dev.lungo.engine.schedule;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What a scheduler is doing and has done. Its thread writes them, and any thread may read. */
public final class Counters {
    public final AtomicInteger running = new AtomicInteger();
    public final AtomicInteger usedPages = new AtomicInteger();
    /** Unused, but kept for their prefix. */
    public final AtomicInteger keptPages = new AtomicInteger();

    public final AtomicLong steps = new AtomicLong();
    public final AtomicLong preemptions = new AtomicLong();
    /** Each prompt token counts once, here or as cached, even if preemption has it computed again. */
    public final AtomicLong computedPromptTokens = new AtomicLong();

    public final AtomicLong cachedPromptTokens = new AtomicLong();
}
