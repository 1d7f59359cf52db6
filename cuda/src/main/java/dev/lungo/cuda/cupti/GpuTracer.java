package dev.lungo.cuda.cupti;

import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.driver.GpuUse;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.runtime.profiler.CaptureContext;
import dev.lungo.runtime.profiler.Device;
import dev.lungo.runtime.profiler.DeviceRecords;
import dev.lungo.runtime.profiler.Profiler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** CUPTI as a device of the profiler. It belongs to the process, so one tracer serves every GPU and program. */
public final class GpuTracer implements Device {
    public static final GpuTracer GLOBAL = new GpuTracer();

    /** New steps wait with the tracer, so it does not sit out a load or a search. */
    private static final Duration IDLE_WAIT = Duration.ofSeconds(2);

    private static final int REPLAY_BYTES = 96;

    private final Map<Integer, Gpu> gpus = new ConcurrentSkipListMap<>();
    private volatile @Nullable LibrarySearch libraries;

    // Guarded by this, which is never held while waiting for the GPU's users.
    private @Nullable RecordBuffers buffers;
    private @Nullable Attachment attachment;
    private @Nullable CaptureContext capture;
    private GpuRecords records = new GpuRecords();
    private long reservedBytes;

    private GpuTracer() {}

    /** Has captures trace a program's GPU, a running one included. Opens no library until there is one. */
    public Profiler.Registration register(Gpu gpu, LibrarySearch search) {
        gpus.put(gpu.handle(), gpu);
        libraries = search;
        Profiler.Registration registration = Profiler.global().register(this);
        noteThread(TracedThread.current());
        return registration;
    }

    /** Says which operation each node stood for, in the graph that an operation has launched. */
    public synchronized void linkReplay(long operation, int[] operationOfNode) {
        long bytes = REPLAY_BYTES + 4L * operationOfNode.length;
        if (attachment != null && capture != null && capture.reserve(bytes)) {
            reservedBytes += bytes;
            records.replays.put(operation, operationOfNode);
        }
    }

    @Override
    public List<Map<String, Object>> properties() {
        return gpus.values().stream()
                .map(gpu -> Map.<String, Object>of(
                        "id", gpu.handle(),
                        "name", gpu.name(),
                        "totalGlobalMem", gpu.memoryBytes(),
                        "computeMajor", gpu.architecture() / 10,
                        "computeMinor", gpu.architecture() % 10,
                        "sharedMemPerBlockOptin", gpu.sharedBytes(),
                        "numSms", gpu.processors()))
                .toList();
    }

    @Override
    public void enable(CaptureContext context) {
        try {
            attach(context);
        } catch (CudaException e) {
            // The profiler forgets a device that failed, so nothing else would undo the part that worked.
            try {
                disable();
                flush();
                clear();
            } catch (CudaException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    @Override
    public synchronized void disable() {
        if (attachment != null) {
            attachment.disable();
        }
    }

    /** Every use ends by waiting for its stream. Synchronising the context would ruin a graph that is being captured. */
    @Override
    public void synchronize() {
        GpuUse.whileIdle(IDLE_WAIT, () -> {});
    }

    /** Once tracing is off, CUPTI is also sent away: until then it makes each replay many times as costly to launch. */
    @Override
    public void flush() {
        if (collectAndSeeIfOff() && !GpuUse.whileIdle(IDLE_WAIT, () -> finish(true))) {
            finish(false);
        }
    }

    @Override
    public synchronized void clear() {
        records = new GpuRecords();
        if (capture != null) {
            capture.release(reservedBytes);
        }
        reservedBytes = 0;
        if (attachment == null || !attachment.isEnabled()) {
            capture = null;
        }
    }

    @Override
    public void read(DeviceRecords into) {
        GpuRecords taken;
        synchronized (this) {
            taken = records;
            records = new GpuRecords();
        }
        taken.giveTo(into);
    }

    /** CUPTI's stacks belong to the system's thread, which a virtual one may leave. It launches nothing anyway. */
    @Override
    public void pushId(IdKind kind, long id) {
        if (!Thread.currentThread().isVirtual()) {
            TracedThread thread = TracedThread.current();
            Optional<Attachment> taker = Optional.empty();
            try {
                taker = push(thread, kind, id);
            } finally {
                thread.takers.push(taker);
            }
        }
    }

    @Override
    public void popId(IdKind kind) {
        if (!Thread.currentThread().isVirtual()) {
            TracedThread.current().takers.pop().ifPresent(taker -> pop(taker, kind));
        }
    }

    private synchronized void attach(CaptureContext context) {
        capture = context;
        if (buffers == null) {
            buffers = new RecordBuffers();
        }
        if (attachment == null) {
            attachment = new Attachment(new Cupti(requireNonNull(libraries)), buffers, records.highestCorrelation);
        }
        attachment.enable(context);
    }

    private synchronized boolean collectAndSeeIfOff() {
        if (attachment == null) {
            return false;
        }
        reservedBytes += attachment.collect(false, records);
        return !attachment.isEnabled();
    }

    private synchronized void finish(boolean idle) {
        Attachment ending = requireNonNull(attachment);
        requireNonNull(buffers).chargeTo(null);
        reservedBytes += ending.collect(true, records);
        if (idle) {
            attachment = null;
            ending.end();
        } else if (capture != null) {
            capture.log(
                    System.Logger.Level.WARNING,
                    "The GPU stayed busy, so CUPTI could not be detached. Launches are slower until another capture ends.");
        }
    }

    private synchronized Optional<Attachment> push(TracedThread thread, IdKind kind, long id) {
        if (attachment != null) {
            noteThread(thread);
            attachment.push(kind, id);
        }
        return Optional.ofNullable(attachment);
    }

    private synchronized void pop(Attachment taker, IdKind kind) {
        if (taker.equals(attachment)) {
            taker.pop(kind);
        }
    }

    private synchronized void noteThread(TracedThread thread) {
        if (attachment != null) {
            records.javaThreads.put(thread.systemId, Thread.currentThread().threadId());
        }
    }
}
