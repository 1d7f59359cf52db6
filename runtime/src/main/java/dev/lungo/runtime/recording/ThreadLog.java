package dev.lungo.runtime.recording;

import static dev.lungo.runtime.recording.Recording.NONE;

import org.jspecify.annotations.Nullable;

/** One thread's way into a {@link Recording}, with its stack of open spans. Only that thread may record through it. */
public final class ThreadLog {
    /** What one takes from the cap. */
    static final int BYTES = 2048;

    /** Deeper spans are left out, so that spans which are never closed cannot pile up. */
    private static final int MAX_DEPTH = 128;

    private final Recording recording;
    private final long threadId;
    private final String threadName;
    // For each depth, from 1: the span, and the tops of the two stacks of ids while it is the innermost.
    private final int[] spans = new int[MAX_DEPTH];
    private final int[] operations = new int[MAX_DEPTH];
    private final int[] annotations = new int[MAX_DEPTH];
    private final @Nullable IdListener[] told = new IdListener[MAX_DEPTH];
    private int depth;
    private int next;
    /** The last time that this thread took. Where one phase follows another directly, it serves both. */
    private long markNanos;

    ThreadLog(Recording recording, Thread thread) {
        this.recording = recording;
        threadId = thread.threadId();
        threadName = thread.getName().isEmpty() ? "unnamed" : thread.getName();
    }

    public Recording recording() {
        return recording;
    }

    public long threadId() {
        return threadId;
    }

    public String threadName() {
        return threadName;
    }

    public int begin(Kind kind, String name) {
        return open(kind, name, mark());
    }

    public int beginThunk(String name, String kind, long runId, int device) {
        int id = begin(Kind.THUNK, name);
        if (id != NONE) {
            recording.setNote(id, kind);
            recording.set(id, Field.RUN, runId);
            recording.set(id, Field.DEVICE, device);
        }
        return id;
    }

    /** Says what the running thunk will do. A thunk that began before the capture has no record to say it in. */
    public void describeThunk(Workload workload, int rows, long bytes, long operationCount) {
        int id = runningThunk();
        if (id != NONE) {
            recording.setNote(id, null);
            recording.setSubject(id, workload);
            recording.set(id, Field.ROWS, rows);
            recording.set(id, Field.BYTES, bytes);
            recording.set(id, Field.OPERATIONS, operationCount);
        }
    }

    /** Follows {@link #describeThunk}. */
    public void describePlan(String tag) {
        int id = runningThunk();
        if (id != NONE) {
            recording.setNote(id, tag);
        }
    }

    /** Also ends the spans that are still open inside it. One that has already ended stays as it is. */
    public void end(int id) {
        int found = depth;
        while (found > 0 && spans[found] != id) {
            found--;
        }
        long now = mark();
        for (; found > 0 && depth >= found; depth--) {
            recording.set(spans[depth], Field.END, now);
            IdListener listener = told[depth];
            if (listener != null) {
                listener.popped(annotations[depth] == spans[depth]);
            }
        }
    }

    /** Begins a parallel loop. In a thunk, everything since its start or its last loop was preparation for this one. */
    public int launch() {
        boolean inThunk = depth > 0 && recording.kind(spans[depth]) == Kind.THUNK;
        long start = inThunk ? markNanos : mark();
        int id = take();
        if (id != NONE) {
            recording.set(id, Field.OPERATION, operations[depth]);
            recording.set(id, Field.ANNOTATION, annotations[depth]);
            recording.publish(id, Kind.LAUNCH, start);
        }
        return id;
    }

    /** Ends the launch, as its own thread takes the first chunk. */
    public int beginOwnKernel(int launch) {
        int id = beginKernel(launch);
        if (launch != NONE) {
            recording.set(launch, Field.END, markNanos);
        }
        return id;
    }

    public int beginKernel(int launch) {
        int id = launch == NONE ? NONE : take();
        mark();
        if (id != NONE) {
            recording.set(id, Field.LAUNCH, launch);
            recording.publish(id, Kind.KERNEL, markNanos);
        }
        return id;
    }

    public void endKernel(int id) {
        mark();
        if (id != NONE) {
            recording.set(id, Field.END, markNanos);
        }
    }

    /** For the wait that follows this thread's kernel directly. */
    public int beginWaitForHelpers() {
        return open(Kind.WAIT, "wait for helpers", markNanos);
    }

    private int runningThunk() {
        int id = operations[depth];
        return id != NONE && recording.kind(id) == Kind.THUNK ? id : NONE;
    }

    private int open(Kind kind, String name, long startNanos) {
        int id = depth + 1 < MAX_DEPTH ? take() : NONE;
        if (id == NONE) {
            return NONE;
        }
        recording.setSubject(id, name);
        recording.publish(id, kind, startNanos);
        boolean annotation = kind == Kind.ANNOTATION;
        depth++;
        spans[depth] = id;
        operations[depth] = kind.isOperation() ? id : operations[depth - 1];
        annotations[depth] = annotation ? id : annotations[depth - 1];
        IdListener listener = annotation || kind.isOperation() ? recording.listener() : null;
        told[depth] = listener;
        if (listener != null) {
            listener.pushed(annotation, id);
        }
        return id;
    }

    private int take() {
        if (next % Recording.PAGE_RECORDS == 0) {
            next = recording.takePage(this);
        }
        return next == NONE ? NONE : next++;
    }

    private long mark() {
        markNanos = recording.now();
        return markNanos;
    }
}
