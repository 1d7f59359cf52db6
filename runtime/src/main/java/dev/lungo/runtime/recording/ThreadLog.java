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
    /** The thunk that began last. */
    private int thunk;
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

    /** The innermost operation that is open, or {@link Recording#NONE}. */
    public int operation() {
        return operations[depth];
    }

    public int begin(Kind kind, Object subject) {
        long startNanos = mark();
        int id = depth + 1 < MAX_DEPTH ? take() : NONE;
        if (id == NONE) {
            return NONE;
        }
        RecordBuffer buffer = recording.buffer(id);
        buffer.setSubject(id, subject);
        buffer.publish(id, kind, startNanos);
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

    public int beginThunk(ThunkLabel label, long runId, int device) {
        thunk = begin(Kind.THUNK, label);
        if (thunk != NONE) {
            RecordBuffer buffer = recording.buffer(thunk);
            buffer.set(thunk, Field.RUN, runId);
            buffer.set(thunk, Field.DEVICE, device);
        }
        return thunk;
    }

    /** Says what the running thunk will do. A thunk that began before the capture has no record to say it in. */
    public void describeThunk(Workload workload, int rows) {
        if (isInThunk()) {
            RecordBuffer buffer = recording.buffer(thunk);
            buffer.setSubject(thunk, workload);
            buffer.set(thunk, Field.ROWS, rows);
        }
    }

    /** See {@link Workload.Cost}. */
    public void describeAttention(long positions, long pairs) {
        if (isInThunk()) {
            RecordBuffer buffer = recording.buffer(thunk);
            buffer.set(thunk, Field.POSITIONS, positions);
            buffer.set(thunk, Field.PAIRS, pairs);
        }
    }

    public void describePlan(String tag) {
        if (isInThunk()) {
            recording.setNote(thunk, tag);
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
            recording.buffer(spans[depth]).set(spans[depth], Field.END, now);
            IdListener listener = told[depth];
            if (listener != null) {
                listener.popped(annotations[depth] == spans[depth]);
            }
        }
    }

    /** Begins a parallel loop. In a thunk, everything since its start or its last loop was preparation for this one. */
    public int launch() {
        long start = isInThunk() ? markNanos : mark();
        int id = take();
        if (id != NONE) {
            RecordBuffer buffer = recording.buffer(id);
            buffer.set(id, Field.OPERATION, operations[depth]);
            buffer.set(id, Field.ANNOTATION, annotations[depth]);
            buffer.publish(id, Kind.LOOP, start);
        }
        return id;
    }

    /** Ends the launch, as its own thread takes the first chunk. */
    public void beginOwnKernel(int loop) {
        turn(loop, Field.END, Field.KERNEL_END);
    }

    public void endOwnKernel(int loop) {
        finish(loop, Field.KERNEL_END);
    }

    public void waitForHelpers(int loop) {
        turn(loop, Field.KERNEL_END, Field.WAIT_END);
    }

    public void endWait(int loop) {
        finish(loop, Field.WAIT_END);
    }

    public int beginHelping(int loop) {
        int id = loop == NONE ? NONE : take();
        if (id != NONE) {
            RecordBuffer buffer = recording.buffer(id);
            buffer.set(id, Field.LOOP, loop);
            buffer.publish(id, Kind.KERNEL, mark());
        }
        return id;
    }

    public void endHelping(int kernel) {
        finish(kernel, Field.END);
    }

    private void turn(int loop, int ended, int begun) {
        finish(loop, ended);
        if (loop != NONE) {
            recording.buffer(loop).set(loop, begun, Recording.UNFINISHED);
        }
    }

    private void finish(int id, int field) {
        long now = mark();
        if (id != NONE) {
            recording.buffer(id).set(id, field, now);
        }
    }

    private boolean isInThunk() {
        return thunk != NONE && spans[depth] == thunk;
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
