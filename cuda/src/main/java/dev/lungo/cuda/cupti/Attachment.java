package dev.lungo.cuda.cupti;

import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivityDisable;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivityEnable;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivityFlushAll;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivityPushExternalCorrelationId;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiActivityRegisterCallbacks;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiFinalize;
import static dev.lungo.cuda.cupti.CuptiFunction.cuptiSetThreadIdType;

import dev.lungo.runtime.profiler.CaptureContext;
import dev.lungo.runtime.profiler.Device.IdKind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One stay of CUPTI in the process. For one thread at a time. */
final class Attachment {
    private static final List<Integer> KINDS = List.of(
            CuptiHeader.CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
            CuptiHeader.CUPTI_ACTIVITY_KIND_DRIVER,
            CuptiHeader.CUPTI_ACTIVITY_KIND_RUNTIME,
            CuptiHeader.CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
            CuptiHeader.CUPTI_ACTIVITY_KIND_MEMCPY,
            CuptiHeader.CUPTI_ACTIVITY_KIND_MEMSET,
            CuptiHeader.CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
            CuptiHeader.CUPTI_ACTIVITY_KIND_OVERHEAD);

    private final Cupti cupti;
    private final RecordBuffers buffers;
    private final long correlationOffset;
    private final Deque<Integer> enabledKinds = new ArrayDeque<>();
    private boolean registered;
    private long clockOffset;

    /** @param correlationOffset keeps its ids apart from an earlier stay's, should CUPTI count anew */
    Attachment(Cupti cupti, RecordBuffers buffers, long correlationOffset) {
        this.cupti = cupti;
        this.buffers = buffers;
        this.correlationOffset = correlationOffset;
    }

    boolean isEnabled() {
        return !enabledKinds.isEmpty();
    }

    void enable(CaptureContext capture) {
        buffers.chargeTo(capture);
        if (!registered) {
            cupti.call(cuptiSetThreadIdType, CuptiHeader.CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
            if (capture.request().perThreadBuffers()) {
                cupti.keepBuffersPerThread();
            }
            cupti.call(cuptiActivityRegisterCallbacks, buffers.requestCallback, buffers.completionCallback);
            registered = true;
        }
        clockOffset = cupti.offsetTo(capture::nanoTime);
        for (int kind : KINDS) {
            cupti.call(cuptiActivityEnable, kind);
            enabledKinds.push(kind);
        }
    }

    /** Goes on past a failure: a kind that stays on crashes the JVM at its exit. */
    void disable() {
        Integer kind = enabledKinds.poll();
        if (kind != null) {
            try {
                cupti.call(cuptiActivityDisable, kind);
            } finally {
                disable();
            }
        }
    }

    void push(IdKind kind, long id) {
        cupti.call(cuptiActivityPushExternalCorrelationId, stack(kind), id);
    }

    void pop(IdKind kind) {
        cupti.popId(stack(kind));
    }

    /**
     * Gives the bytes that the new records hold of the capture's cap.
     *
     * @param all whether to take the buffers that still wait for work to end, too
     */
    long collect(boolean all, GpuRecords into) {
        if (registered) {
            cupti.call(cuptiActivityFlushAll, all ? CuptiHeader.CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
        }
        return buffers.drain(new RecordReader(cupti, into, clockOffset, correlationOffset)::read);
    }

    /** Only while the GPU is idle, and after everything has been collected. Any later call would bring CUPTI back. */
    void end() {
        cupti.call(cuptiFinalize);
    }

    private static int stack(IdKind kind) {
        return kind == IdKind.OPERATION
                ? CuptiHeader.CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0
                : CuptiHeader.CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1;
    }
}
