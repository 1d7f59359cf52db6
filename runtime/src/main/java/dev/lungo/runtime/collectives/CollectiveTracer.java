package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.profiler.CaptureContext;
import dev.lungo.runtime.profiler.Category;
import dev.lungo.runtime.profiler.Device;
import dev.lungo.runtime.profiler.DeviceRecords;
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

    private record Traced(Work work, long endNanos) {}

    private final Queue<Traced> records = new ConcurrentLinkedQueue<>();
    private volatile @Nullable CaptureContext capture;

    void add(Work work) {
        CaptureContext context = capture;
        if (context != null && context.reserve(RECORD_BYTES)) {
            records.add(new Traced(work, context.nanoTime()));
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
        records.clear();
    }

    @Override
    public void read(DeviceRecords into) {
        for (Traced record; (record = records.poll()) != null; ) {
            Work work = record.work;
            Call call = requireNonNull(work.call);
            into.work(
                    Category.KERNEL,
                    Texts.lower(call.operation()),
                    0,
                    FIRST_STREAM + work.group.jobRank(),
                    CORRELATIONS.incrementAndGet(),
                    work.startNanos,
                    record.endNanos,
                    arguments(work, call));
        }
    }

    private static Map<String, Object> arguments(Work work, Call call) {
        Signature signature = call.signature;
        Map<String, Object> arguments = new LinkedHashMap<>();
        arguments.put("Collective name", Texts.lower(call.operation()));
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
        arguments.put("Group size", work.group.size());
        arguments.put("In split size", Arrays.toString(signature.inputSplits()));
        arguments.put("Out split size", Arrays.toString(signature.outputSplits()));
        arguments.put("Process Group Name", work.group.name());
        arguments.put("Process Group Description", work.group.description);
        arguments.put("Process Group Ranks", work.group.ranks().toString());
        arguments.put("Seq", work.sequence);
        arguments.put("label", call.label);
        if (!call.operation().isCollective()) {
            boolean sends = call.operation() == Operation.SEND;
            arguments.put(sends ? "Dst Rank" : "Src Rank", sends ? signature.peer() : work.source());
        }
        return arguments;
    }
}
