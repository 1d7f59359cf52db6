package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.profiler.CaptureContext;
import dev.lungo.runtime.profiler.Category;
import dev.lungo.runtime.profiler.Device;
import dev.lungo.runtime.profiler.DeviceRecords;
import dev.lungo.runtime.profiler.Profiler;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts calls into traces, as kernels on a stream for each rank. */
final class CollectiveTracer implements Device {
    static final CollectiveTracer GLOBAL = new CollectiveTracer();

    /** Above the streams of any pool of threads. */
    private static final int FIRST_STREAM = 10_000;

    private static final long RECORD_BYTES = 512;

    /** Far from the ids that other devices give their launches. */
    private static final AtomicLong CORRELATIONS = new AtomicLong(1L << 30);

    /**
     * Not the work itself, which would keep its caller's buffers alive until the trace is written.
     *
     * @param capture whose cap it has taken its room from
     * @param peer the other end, if the call is point to point
     */
    private record Traced(
            CaptureContext capture,
            DirectGroup group,
            Signature signature,
            String label,
            long sequence,
            int peer,
            long startNanos,
            long endNanos) {}

    private final Queue<Traced> records = new ConcurrentLinkedQueue<>();
    private volatile @Nullable CaptureContext capture;
    private boolean registered;

    /** When a job starts, so that the captures of a process without ranks do not pay for another device. */
    synchronized void register() {
        if (!registered) {
            var _ = Profiler.global().register(this);
            registered = true;
        }
    }

    /** @param source the rank from which its last packet came */
    void add(Work work, int source) {
        CaptureContext context = capture;
        if (context != null && context.reserve(RECORD_BYTES)) {
            Call call = requireNonNull(work.call);
            int peer = call.operation() == Operation.SEND ? call.signature.peer() : source;
            records.add(new Traced(
                    context,
                    work.group,
                    call.signature,
                    call.label,
                    work.sequence,
                    peer,
                    work.startNanos,
                    context.nanoTime()));
        }
    }

    @Override
    public List<Map<String, Object>> properties() {
        return List.of();
    }

    @Override
    public void enable(CaptureContext context) {
        capture = context;
    }

    @Override
    public void disable() {
        capture = null;
    }

    @Override
    public void flush() {}

    @Override
    public void clear() {
        for (Traced record; (record = records.poll()) != null; ) {
            record.capture.release(RECORD_BYTES);
        }
    }

    @Override
    public void read(DeviceRecords into) {
        for (Traced record; (record = records.poll()) != null; ) {
            into.work(
                    Category.KERNEL,
                    Texts.lower(record.signature.operation()),
                    0,
                    FIRST_STREAM + record.group.jobRank(),
                    CORRELATIONS.incrementAndGet(),
                    record.startNanos,
                    record.endNanos,
                    arguments(record));
        }
    }

    private static Map<String, Object> arguments(Traced record) {
        Signature signature = record.signature;
        Map<String, Object> arguments = new LinkedHashMap<>();
        arguments.put("Collective name", Texts.lower(signature.operation()));
        arguments.put(
                "In msg nelems",
                signature.inputs().stream().mapToLong(Spec::elements).sum());
        arguments.put(
                "Out msg nelems",
                signature.outputs().stream().mapToLong(Spec::elements).sum());
        arguments.put(
                "dtype",
                Stream.concat(signature.inputs().stream(), signature.outputs().stream())
                        .map(spec -> Texts.lower(spec.type()))
                        .findFirst()
                        .orElse("none"));
        arguments.put("Group size", record.group.size());
        arguments.put("In split size", Arrays.toString(signature.inputSplits()));
        arguments.put("Out split size", Arrays.toString(signature.outputSplits()));
        arguments.put("Process Group Name", record.group.name());
        arguments.put("Process Group Description", record.group.description);
        arguments.put("Process Group Ranks", record.group.ranks().toString());
        arguments.put("Seq", record.sequence);
        arguments.put("label", record.label);
        if (!signature.operation().isCollective()) {
            arguments.put(signature.operation() == Operation.SEND ? "Dst Rank" : "Src Rank", record.peer);
        }
        return arguments;
    }
}
