package dev.lungo.cuda.cupti;

import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.StructLayout;

/**
 * The constants and structs of {@code cupti.h}, under its names. The tests hold every field to the header. Later
 * releases give a record a higher number and more members, after these.
 */
public final class CuptiHeader {
    static final int CUPTI_SUCCESS = 0;
    static final int CUPTI_ERROR_MAX_LIMIT_REACHED = 12;
    static final int CUPTI_ERROR_INVALID_KIND = 21;

    static final int CUPTI_ACTIVITY_KIND_MEMCPY = 1;
    static final int CUPTI_ACTIVITY_KIND_MEMSET = 2;
    static final int CUPTI_ACTIVITY_KIND_DRIVER = 4;
    static final int CUPTI_ACTIVITY_KIND_RUNTIME = 5;
    static final int CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL = 10;
    static final int CUPTI_ACTIVITY_KIND_OVERHEAD = 17;
    static final int CUPTI_ACTIVITY_KIND_SYNCHRONIZATION = 38;
    static final int CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION = 39;

    static final int CUPTI_ACTIVITY_FLAG_FLUSH_FORCED = 1;
    static final int CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER = 9;
    static final int CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM = 1;
    static final int CUPTI_CB_DOMAIN_DRIVER_API = 1;
    static final int CUPTI_CB_DOMAIN_RUNTIME_API = 2;
    static final int CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0 = 3;
    static final int CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1 = 4;

    static final int CUPTI_ACTIVITY_MEMCPY_KIND_HTOD = 1;
    static final int CUPTI_ACTIVITY_MEMCPY_KIND_DTOH = 2;
    static final int CUPTI_ACTIVITY_MEMCPY_KIND_DTOD = 8;
    static final int CUPTI_ACTIVITY_MEMCPY_KIND_HTOH = 9;
    static final int CUPTI_ACTIVITY_MEMCPY_KIND_PTOP = 10;
    static final int CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE = 1;
    static final int CUPTI_ACTIVITY_MEMORY_KIND_PINNED = 2;
    static final int CUPTI_ACTIVITY_MEMORY_KIND_DEVICE = 3;

    static final int CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE = 1;
    static final int CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT = 2;
    static final int CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE = 3;
    static final int CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE = 4;

    static final int CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER = 1;
    static final int CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH = 1 << 16;
    static final int CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION = 2 << 16;
    static final int CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE = 3 << 16;
    static final int CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING = 4 << 16;
    static final int CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING = 5 << 16;
    static final int CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL = 6 << 16;
    static final int CUPTI_ACTIVITY_OVERHEAD_ACTIVITY_BUFFER_REQUEST = 7 << 16;

    static final StructLayout CUpti_ActivityKernel10 = structLayout(
            JAVA_INT.withName("kind"),
            paddingLayout(2),
            JAVA_SHORT.withName("registersPerThread"),
            paddingLayout(8),
            JAVA_LONG.withName("start"),
            JAVA_LONG.withName("end"),
            paddingLayout(8),
            JAVA_INT.withName("deviceId"),
            JAVA_INT.withName("contextId"),
            JAVA_INT.withName("streamId"),
            JAVA_INT.withName("gridX"),
            JAVA_INT.withName("gridY"),
            JAVA_INT.withName("gridZ"),
            JAVA_INT.withName("blockX"),
            JAVA_INT.withName("blockY"),
            JAVA_INT.withName("blockZ"),
            JAVA_INT.withName("staticSharedMemory"),
            JAVA_INT.withName("dynamicSharedMemory"),
            paddingLayout(8),
            JAVA_INT.withName("correlationId"),
            paddingLayout(8),
            JAVA_LONG.withName("name"),
            paddingLayout(32),
            JAVA_LONG.withName("graphNodeId"),
            paddingLayout(4),
            JAVA_INT.withName("graphId"),
            paddingLayout(56));

    static final StructLayout CUpti_ActivityMemcpy6 = structLayout(
            JAVA_INT.withName("kind"),
            JAVA_BYTE.withName("copyKind"),
            JAVA_BYTE.withName("srcKind"),
            JAVA_BYTE.withName("dstKind"),
            paddingLayout(1),
            JAVA_LONG.withName("bytes"),
            JAVA_LONG.withName("start"),
            JAVA_LONG.withName("end"),
            JAVA_INT.withName("deviceId"),
            JAVA_INT.withName("contextId"),
            JAVA_INT.withName("streamId"),
            JAVA_INT.withName("correlationId"),
            paddingLayout(16),
            JAVA_LONG.withName("graphNodeId"),
            JAVA_INT.withName("graphId"),
            paddingLayout(20));

    static final StructLayout CUpti_ActivityMemset4 = structLayout(
            JAVA_INT.withName("kind"),
            paddingLayout(4),
            JAVA_LONG.withName("bytes"),
            JAVA_LONG.withName("start"),
            JAVA_LONG.withName("end"),
            JAVA_INT.withName("deviceId"),
            JAVA_INT.withName("contextId"),
            JAVA_INT.withName("streamId"),
            JAVA_INT.withName("correlationId"),
            paddingLayout(2),
            JAVA_SHORT.withName("memoryKind"),
            paddingLayout(12),
            JAVA_LONG.withName("graphNodeId"),
            JAVA_INT.withName("graphId"),
            paddingLayout(12));

    static final StructLayout CUpti_ActivityAPI = structLayout(
            JAVA_INT.withName("kind"),
            JAVA_INT.withName("cbid"),
            JAVA_LONG.withName("start"),
            JAVA_LONG.withName("end"),
            paddingLayout(4),
            JAVA_INT.withName("threadId"),
            JAVA_INT.withName("correlationId"),
            paddingLayout(4));

    static final StructLayout CUpti_ActivityExternalCorrelation = structLayout(
            JAVA_INT.withName("kind"),
            JAVA_INT.withName("externalKind"),
            JAVA_LONG.withName("externalId"),
            JAVA_INT.withName("correlationId"),
            paddingLayout(4));

    static final StructLayout CUpti_ActivitySynchronization2 = structLayout(
            JAVA_INT.withName("kind"),
            JAVA_INT.withName("type"),
            JAVA_LONG.withName("start"),
            JAVA_LONG.withName("end"),
            JAVA_INT.withName("correlationId"),
            JAVA_INT.withName("contextId"),
            JAVA_INT.withName("streamId"),
            JAVA_INT.withName("cudaEventId"),
            paddingLayout(16));

    static final StructLayout CUpti_ActivityOverhead3 = structLayout(
            JAVA_INT.withName("kind"),
            JAVA_INT.withName("overheadKind"),
            paddingLayout(16),
            JAVA_LONG.withName("start"),
            JAVA_LONG.withName("end"),
            paddingLayout(16));

    private CuptiHeader() {}
}
