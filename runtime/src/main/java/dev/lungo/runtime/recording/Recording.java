package dev.lungo.runtime.recording;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The host's records of one capture. They lie in large arrays, so that recording makes no garbage, and each thread
 * fills a small page of its own at a time. A record takes its place when it begins, and that place is its id.
 *
 * <p>Threads may still end their spans while the records are read. A reader then sees either no end or a late one.
 */
public final class Recording {
    /** No record has this id. It stands for one that did not fit, and whatever is done to it is ignored. */
    public static final int NONE = 0;

    public static final long UNFINISHED = Long.MAX_VALUE;

    static final int PAGE_RECORDS = 128;

    private static final int RECORD_BYTES = 64;
    /** Enough for the default window many times over. */
    private static final int PREALLOCATED_BUFFERS = 8;

    private final LongSupplier clock;
    private final Budget budget;
    private final RecordBuffer[] buffers;
    /** Not a thread-local, which would keep the buffers alive for as long as any thread that had recorded. */
    private final Map<Thread, ThreadLog> logs = new ConcurrentHashMap<>();
    /** Kernels leave the caches cold, where each of the map's indirections would be a miss. */
    private final @Nullable ThreadLog[] recentLogs = new ThreadLog[256];

    private volatile int end;
    private volatile int extraBuffers;
    private volatile boolean tracesPool;
    private volatile @Nullable IdListener listener;

    public Recording(LongSupplier clock, Budget budget) {
        this.clock = clock;
        this.budget = budget;
        buffers = new RecordBuffer
                [Math.toIntExact(Math.ceilDiv(budget.limitBytes(), (long) RecordBuffer.RECORDS * RECORD_BYTES))];
        for (int i = 0; i < Math.min(buffers.length, PREALLOCATED_BUFFERS); i++) {
            buffers[i] = new RecordBuffer();
        }
    }

    public ThreadLog log() {
        Thread thread = Thread.currentThread();
        int place = (int) thread.threadId() & (recentLogs.length - 1);
        ThreadLog log = recentLogs[place];
        if (log == null || log.threadId() != thread.threadId()) {
            log = logs.get(thread);
            if (log == null) {
                log = new ThreadLog(this, thread);
                if (budget.reserve(ThreadLog.BYTES)) {
                    logs.put(thread, log);
                }
            }
            recentLogs[place] = log;
        }
        return log;
    }

    public void tracePool(boolean on) {
        tracesPool = on;
    }

    public void listen(@Nullable IdListener ids) {
        listener = ids;
    }

    public Budget budget() {
        return budget;
    }

    public int extraBuffers() {
        return extraBuffers;
    }

    /** Every id is below this. */
    public int end() {
        return end;
    }

    /** Null where a page has not been filled. */
    public @Nullable Kind kind(int id) {
        return buffer(id).kind(id);
    }

    /** The same for an id that a device or a child gave, which may be none of this recording's. */
    public @Nullable Kind kindIfKnown(long id) {
        return id > NONE && id < end ? kind((int) id) : null;
    }

    public ThreadLog owner(int id) {
        return buffer(id).owner(id);
    }

    public long get(int id, int field) {
        return buffer(id).get(id, field);
    }

    public @Nullable Object subject(int id) {
        return buffer(id).subject(id);
    }

    public @Nullable Object note(int id) {
        return buffer(id).note(id);
    }

    public void setNote(int id, Object note) {
        buffer(id).setNote(id, note);
    }

    long now() {
        return clock.getAsLong();
    }

    boolean tracesPool() {
        return tracesPool;
    }

    @Nullable
    IdListener listener() {
        return listener;
    }

    /** The first id of a new page, or {@link #NONE} at the cap. */
    int takePage(ThreadLog owner) {
        if (budget.reserve(PAGE_RECORDS * RECORD_BYTES)) {
            try {
                return nextPage(owner);
            } catch (OutOfMemoryError heapIsFull) {
                budget.exhaust();
            }
        }
        return NONE;
    }

    private synchronized int nextPage(ThreadLog owner) {
        int first = end;
        if (buffers[first / RecordBuffer.RECORDS] == null) {
            buffers[first / RecordBuffer.RECORDS] = new RecordBuffer();
            extraBuffers = first / RecordBuffer.RECORDS + 1 - PREALLOCATED_BUFFERS;
        }
        buffer(first).setOwner(first, owner);
        end = first + PAGE_RECORDS;
        return Math.max(first, NONE + 1);
    }

    RecordBuffer buffer(int id) {
        return buffers[id >>> RecordBuffer.SHIFT];
    }
}
