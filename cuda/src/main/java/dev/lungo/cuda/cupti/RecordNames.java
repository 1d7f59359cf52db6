package dev.lungo.cuda.cupti;

/** What traces call the values of CUPTI's enums. */
final class RecordNames {
    private RecordNames() {}

    static String copy(int direction, int from, int to) {
        String way = switch (direction) {
            case CuptiHeader.CUPTI_ACTIVITY_MEMCPY_KIND_HTOD -> "HtoD";
            case CuptiHeader.CUPTI_ACTIVITY_MEMCPY_KIND_DTOH -> "DtoH";
            case CuptiHeader.CUPTI_ACTIVITY_MEMCPY_KIND_DTOD -> "DtoD";
            case CuptiHeader.CUPTI_ACTIVITY_MEMCPY_KIND_HTOH -> "HtoH";
            case CuptiHeader.CUPTI_ACTIVITY_MEMCPY_KIND_PTOP -> "PtoP";
            default -> "other";
        };
        return "Memcpy " + way + " (" + memory(from) + " -> " + memory(to) + ")";
    }

    static String fill(int memory) {
        return "Memset (" + memory(memory) + ")";
    }

    static String overhead(int kind) {
        return switch (kind) {
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER -> "compiling in the driver";
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH -> "flushing records";
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION -> "instrumenting";
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE -> "setting up the tracer";
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING -> "loading a module";
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING -> "loading a kernel";
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL -> "waiting for room in the queue";
            case CuptiHeader.CUPTI_ACTIVITY_OVERHEAD_ACTIVITY_BUFFER_REQUEST -> "asking for a buffer";
            default -> "other overhead";
        };
    }

    private static String memory(int kind) {
        return switch (kind) {
            case CuptiHeader.CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE -> "Pageable";
            case CuptiHeader.CUPTI_ACTIVITY_MEMORY_KIND_PINNED -> "Pinned";
            case CuptiHeader.CUPTI_ACTIVITY_MEMORY_KIND_DEVICE -> "Device";
            default -> "Other";
        };
    }
}
