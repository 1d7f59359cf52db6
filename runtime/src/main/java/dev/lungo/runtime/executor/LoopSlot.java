package dev.lungo.runtime.executor;

import dev.lungo.runtime.recording.Recording;
import dev.lungo.runtime.recording.ThreadLog;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * The reusable state of one parallel loop in flight.
 *
 * <p>One word holds both the number of chunks and the next chunk, so one fetch-and-add claims a chunk and tells
 * whether the claim is valid. A loop cannot end while a claimed chunk is unreported. So a helper that arrives late
 * either claims nothing or has a valid claim on the slot's next loop, and no generation number is needed.
 */
class LoopSlot extends Wait {
    private static final VarHandle CLAIMS;
    private static final VarHandle HELPED;

    static {
        try {
            CLAIMS = MethodHandles.lookup().findVarHandle(LoopSlot.class, "claims", long.class);
            HELPED = MethodHandles.lookup().findVarHandle(LoopSlot.class, "helped", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("LoopSlot fields", e);
        }
    }

    private static final int OWNED = 1;
    private static final int GUEST_LANE_TAKEN = 2;
    private static final int MIDDLE = 16;
    private static final int MAX_SUPPRESSED = 8;

    /** Only the middle is used: the flags stay in the owner's cache while helpers spin on {@link #claims}. */
    private final AtomicIntegerArray flags = new AtomicIntegerArray(2 * MIDDLE);

    /** Chunks in the high half, the next chunk in the low half. */
    private volatile long claims;
    /** Chunks that threads other than the owner have finished. */
    private volatile int helped;

    private volatile @Nullable Throwable failure;
    private WorkerPool.@Nullable Loop body;
    private int awaited;
    /** Set, like the body, before a loop is published, if that loop is being recorded. */
    private @Nullable Recording recording;

    private int launch;

    /** Keeps neighbouring slots off each other's cache lines. */
    @SuppressWarnings("unused")
    static final class Padded extends LoopSlot {
        long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15;
    }

    /** Lane 0 is for a thread from outside the pool; such an owner keeps it for the whole loop. */
    boolean tryOwn(int lane) {
        return flags.get(MIDDLE) == 0 && flags.compareAndSet(MIDDLE, 0, lane == 0 ? OWNED | GUEST_LANE_TAKEN : OWNED);
    }

    int recordLaunch(ThreadLog log) {
        // Spinning helpers take this cache line away after each write, so the writes stay together.
        int id = log.launch();
        recording = log.recording();
        launch = id;
        return id;
    }

    /** Opens the loop to helpers, with chunk 0 already claimed for the owner. */
    void publish(int chunks, WorkerPool.Loop loop) {
        body = loop;
        HELPED.set(this, 0);
        claims = (long) chunks << 32 | 1;
    }

    /** Runs chunks as the owner until none is left to claim. Afterwards {@link #isOver} tells when helpers are done. */
    void runAsOwner(int chunks, WorkerPool.Loop loop, int lane) {
        int own = 0;
        for (int chunk = 0; chunk >= 0; chunk = chunk == chunks - 1 ? -1 : claim()) {
            runChunk(loop, chunk, lane);
            own++;
        }
        awaited = chunks - own;
    }

    @Override
    boolean isOver() {
        return helped == awaited;
    }

    /** Frees the slot and returns what its chunks threw, if anything. */
    @Nullable
    Throwable disown(int lane) {
        Throwable thrown = failure;
        if (thrown != null) {
            failure = null;
        }
        body = null;
        recording = null;
        if (lane == 0) {
            flags.setRelease(MIDDLE, 0);
        } else {
            flags.getAndAdd(MIDDLE, -OWNED);
        }
        return thrown;
    }

    int chunks() {
        return (int) (claims >>> 32);
    }

    boolean hasChunks() {
        return isValid(claims);
    }

    boolean admitsGuest() {
        return flags.get(MIDDLE) == OWNED;
    }

    boolean helpAsGuest(Wait until) {
        if (!admitsGuest() || !flags.compareAndSet(MIDDLE, OWNED, OWNED | GUEST_LANE_TAKEN)) {
            return false;
        }
        try {
            return help(0, until);
        } finally {
            flags.getAndAdd(MIDDLE, -GUEST_LANE_TAKEN);
        }
    }

    /** Runs chunks until none is left or the helper's own wait is over. Returns whether it ran any. */
    boolean help(int lane, Wait until) {
        int chunk = claim();
        if (chunk < 0) {
            return false;
        }
        WorkerPool.Loop loop = Objects.requireNonNull(body);
        ThreadLog log = recording == null ? null : recording.log();
        int kernel = log == null ? Recording.NONE : log.beginHelping(launch);
        int finished = 0;
        do {
            runChunk(loop, chunk, lane);
            finished++;
        } while (!until.isOver() && (chunk = claim()) >= 0);
        if (log != null) {
            log.endHelping(kernel);
        }
        int _ = (int) HELPED.getAndAdd(this, finished);
        wake();
        return true;
    }

    private int claim() {
        long seen = (long) CLAIMS.getAndAdd(this, 1L);
        return isValid(seen) ? (int) seen : -1;
    }

    private static boolean isValid(long claims) {
        return (claims & 0xFFFF_FFFFL) < claims >>> 32;
    }

    private void runChunk(WorkerPool.Loop loop, int chunk, int lane) {
        if (failure == null) {
            try {
                loop.run(chunk, lane);
            } catch (Throwable thrown) {
                record(thrown);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // An exception cannot suppress itself.
    private synchronized void record(Throwable thrown) {
        Throwable first = failure;
        if (first == null) {
            failure = thrown;
        } else if (first != thrown && first.getSuppressed().length < MAX_SUPPRESSED) {
            first.addSuppressed(thrown);
        }
    }
}
