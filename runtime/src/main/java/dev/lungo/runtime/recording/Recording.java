package dev.lungo.runtime.recording;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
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
    private static final int BUFFER_RECORDS = 1 << 16;
    /** Enough for the default window many times over. */
    private static final int PREALLOCATED_BUFFERS = 8;

    private static final Kind[] KINDS = Kind.values();
    private static final VarHandle KIND = MethodHandles.arrayElementVarHandle(byte[].class);

    /** 4 MiB of records. */
    private static final class Buffer {
        final long[] numbers = new long[BUFFER_RECORDS * Field.PLACES];
        final @Nullable Object[] objects = new Object[BUFFER_RECORDS * 2];
        /** One more than the ordinal. It is written last, and so publishes a record. */
        final byte[] kinds = new byte[BUFFER_RECORDS];

        final ThreadLog[] pageOwners = new ThreadLog[BUFFER_RECORDS / PAGE_RECORDS];
    }

    private final LongSupplier clock;
    private final Budget budget;
    private final Buffer[] buffers;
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
        buffers = new Buffer[Math.toIntExact(Math.ceilDiv(budget.limitBytes(), (long) BUFFER_RECORDS * RECORD_BYTES))];
        for (int i = 0; i < Math.min(buffers.length, PREALLOCATED_BUFFERS); i++) {
            buffers[i] = new Buffer();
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
        byte code = (byte) KIND.getAcquire(buffer(id).kinds, slot(id));
        return code == 0 ? null : KINDS[code - 1];
    }

    public ThreadLog owner(int id) {
        return buffer(id).pageOwners[slot(id) / PAGE_RECORDS];
    }

    public long get(int id, Field field) {
        return buffer(id).numbers[slot(id) * Field.PLACES + field.place];
    }

    public @Nullable Object subject(int id) {
        return buffer(id).objects[2 * slot(id)];
    }

    public @Nullable Object note(int id) {
        return buffer(id).objects[2 * slot(id) + 1];
    }

    public void setNote(int id, @Nullable Object note) {
        buffer(id).objects[2 * slot(id) + 1] = note;
    }

    void set(int id, Field field, long value) {
        buffer(id).numbers[slot(id) * Field.PLACES + field.place] = value;
    }

    void setSubject(int id, Object subject) {
        buffer(id).objects[2 * slot(id)] = subject;
    }

    void publish(int id, Kind kind, long startNanos) {
        set(id, Field.START, startNanos);
        set(id, Field.END, UNFINISHED);
        KIND.setRelease(buffer(id).kinds, slot(id), (byte) (kind.ordinal() + 1));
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
        if (buffers[first / BUFFER_RECORDS] == null) {
            buffers[first / BUFFER_RECORDS] = new Buffer();
            extraBuffers = first / BUFFER_RECORDS + 1 - PREALLOCATED_BUFFERS;
        }
        buffer(first).pageOwners[slot(first) / PAGE_RECORDS] = owner;
        end = first + PAGE_RECORDS;
        return Math.max(first, NONE + 1);
    }

    private Buffer buffer(int id) {
        return buffers[id >>> 16];
    }

    private static int slot(int id) {
        return id & (BUFFER_RECORDS - 1);
    }
}
