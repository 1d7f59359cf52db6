package dev.lungo.cuda.cupti;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.cuda.cupti.GpuRecords.Call;
import dev.lungo.cuda.cupti.GpuRecords.Interval;
import dev.lungo.cuda.cupti.GpuRecords.Link;
import dev.lungo.cuda.cupti.GpuRecords.Overhead;
import dev.lungo.cuda.cupti.GpuRecords.Waiting;
import dev.lungo.cuda.cupti.GpuRecords.Work;
import dev.lungo.cuda.link.Library;
import dev.lungo.runtime.profiler.Category;
import dev.lungo.runtime.profiler.Device.IdKind;
import dev.lungo.runtime.profiler.DeviceRecords.Wait;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Copies records out of CUPTI's buffers. It must still be attached, since the names that they point to go with it. */
final class RecordReader {
    private final Cupti cupti;
    private final GpuRecords into;
    private final long clockOffset;
    private final long correlationOffset;
    private final Map<Long, String> kernelNames = new HashMap<>();
    private final Map<List<Integer>, String> functionNames = new HashMap<>();
    private final Map<Map<String, Object>, Map<String, Object>> sharedArguments = new HashMap<>();

    RecordReader(Cupti cupti, GpuRecords into, long clockOffset, long correlationOffset) {
        this.cupti = cupti;
        this.into = into;
        this.clockOffset = clockOffset;
        this.correlationOffset = correlationOffset;
    }

    void read(MemorySegment buffer) {
        boolean whole = cupti.forEachRecord(buffer, memory -> {
            switch (memory.get(JAVA_INT, 0)) {
                case CuptiHeader.CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ->
                    kernel(new RawRecord(memory, CuptiHeader.CUpti_ActivityKernel10));
                case CuptiHeader.CUPTI_ACTIVITY_KIND_MEMCPY ->
                    copy(new RawRecord(memory, CuptiHeader.CUpti_ActivityMemcpy6));
                case CuptiHeader.CUPTI_ACTIVITY_KIND_MEMSET ->
                    fill(new RawRecord(memory, CuptiHeader.CUpti_ActivityMemset4));
                case CuptiHeader.CUPTI_ACTIVITY_KIND_DRIVER ->
                    call(memory, Category.CUDA_DRIVER, CuptiHeader.CUPTI_CB_DOMAIN_DRIVER_API);
                case CuptiHeader.CUPTI_ACTIVITY_KIND_RUNTIME ->
                    call(memory, Category.CUDA_RUNTIME, CuptiHeader.CUPTI_CB_DOMAIN_RUNTIME_API);
                case CuptiHeader.CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION ->
                    link(new RawRecord(memory, CuptiHeader.CUpti_ActivityExternalCorrelation));
                case CuptiHeader.CUPTI_ACTIVITY_KIND_SYNCHRONIZATION ->
                    synchronization(new RawRecord(memory, CuptiHeader.CUpti_ActivitySynchronization2));
                case CuptiHeader.CUPTI_ACTIVITY_KIND_OVERHEAD ->
                    overhead(new RawRecord(memory, CuptiHeader.CUpti_ActivityOverhead3));
                default -> into.unknownRecords++;
            }
        });
        into.unknownRecords += whole ? 0 : 1;
    }

    private void kernel(RawRecord raw) {
        work(
                raw,
                Category.KERNEL,
                kernelNames.computeIfAbsent(raw.int64("name"), Library::text),
                Map.of(
                        "context", raw.int32("contextId"),
                        "grid", List.of(raw.int32("gridX"), raw.int32("gridY"), raw.int32("gridZ")),
                        "block", List.of(raw.int32("blockX"), raw.int32("blockY"), raw.int32("blockZ")),
                        "registers per thread", raw.int16("registersPerThread"),
                        "shared memory", raw.int32("staticSharedMemory") + raw.int32("dynamicSharedMemory")));
    }

    private void copy(RawRecord raw) {
        transfer(
                raw,
                Category.GPU_MEMCPY,
                RecordNames.copy(raw.int8("copyKind"), raw.int8("srcKind"), raw.int8("dstKind")));
    }

    private void fill(RawRecord raw) {
        transfer(raw, Category.GPU_MEMSET, RecordNames.fill(raw.int16("memoryKind")));
    }

    private void transfer(RawRecord raw, Category category, String name) {
        work(raw, category, name, Map.of("context", raw.int32("contextId"), "bytes", raw.int64("bytes")));
    }

    private void work(RawRecord raw, Category category, String name, Map<String, Object> arguments) {
        into.deviceOfContext.put(raw.int32("contextId"), raw.int32("deviceId"));
        // A forced flush also gives the records of work that has not ended.
        if (raw.int64("end") != 0) {
            // The id's upper half is the graph's, and its lower half counts the nodes in the order of their capture.
            int node = raw.int32("graphId") == 0 ? GpuRecords.OUTSIDE_GRAPHS : (int) raw.int64("graphNodeId");
            into.works.add(new Work(
                    category,
                    name,
                    raw.int32("deviceId"),
                    raw.int32("streamId"),
                    correlation(raw),
                    node,
                    time(raw),
                    sharedArguments.computeIfAbsent(arguments, same -> same)));
        }
    }

    private void call(MemorySegment memory, Category category, int domain) {
        RawRecord raw = new RawRecord(memory, CuptiHeader.CUpti_ActivityAPI);
        int id = raw.int32("cbid");
        String name = functionNames.computeIfAbsent(List.of(domain, id), _ -> cupti.functionName(domain, id));
        into.calls.add(new Call(category, name, raw.int32("threadId"), correlation(raw), time(raw)));
    }

    private void link(RawRecord raw) {
        switch (raw.int32("externalKind")) {
            case CuptiHeader.CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0 -> link(raw, IdKind.OPERATION);
            case CuptiHeader.CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1 -> link(raw, IdKind.ANNOTATION);
            default -> into.invalidLinks++;
        }
    }

    private void link(RawRecord raw, IdKind kind) {
        into.links.add(new Link(kind, correlation(raw), raw.int64("externalId")));
    }

    private void synchronization(RawRecord raw) {
        switch (raw.int32("type")) {
            case CuptiHeader.CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE -> waited(raw, Wait.EVENT);
            case CuptiHeader.CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT ->
                waited(raw, Wait.STREAM_FOR_EVENT);
            case CuptiHeader.CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE -> waited(raw, Wait.STREAM);
            case CuptiHeader.CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE -> waited(raw, Wait.DEVICE);
            default -> into.unknownRecords++;
        }
    }

    private void waited(RawRecord raw, Wait kind) {
        into.waits.add(new Waiting(
                kind,
                raw.int32("contextId"),
                raw.int32("streamId"),
                raw.int32("cudaEventId"),
                correlation(raw),
                time(raw)));
    }

    private void overhead(RawRecord raw) {
        into.overheads.add(new Overhead(RecordNames.overhead(raw.int32("overheadKind")), time(raw)));
    }

    private long correlation(RawRecord raw) {
        long correlation = correlationOffset + Integer.toUnsignedLong(raw.int32("correlationId"));
        into.highestCorrelation = Math.max(into.highestCorrelation, correlation);
        return correlation;
    }

    private Interval time(RawRecord raw) {
        long start = raw.int64("start");
        return new Interval(start + clockOffset, Math.max(start, raw.int64("end")) + clockOffset);
    }
}
