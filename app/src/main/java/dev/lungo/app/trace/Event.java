package dev.lungo.app.trace;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One entry of a trace's {@code traceEvents}.
 *
 * @param members all that it has, apart from its times
 * @param nanos negative if it has no duration
 */
record Event(Map<String, Object> members, long startNanos, long nanos) {
    /** A merged trace says in this argument where each event came from. */
    static final String RANK = "merged rank";

    private static final Pattern STEP = Pattern.compile("ProfilerStep#(\\d{1,18})");

    enum Kind {
        STEP,
        ANNOTATION,
        OPERATION,
        /** A call to a device's runtime, such as a launch. */
        CALL,
        /** The host waits for a device or for other threads. */
        WAIT,
        COMPUTE,
        COMMUNICATION,
        MEMORY,
        /** Pauses, compilations, searches and requests, on lanes of their own. */
        BACKGROUND,
        OTHER;

        boolean isDeviceWork() {
            return this == COMPUTE || this == COMMUNICATION || this == MEMORY;
        }
    }

    boolean isSlice() {
        return text("ph").equals("X") && nanos >= 0;
    }

    /** Whether the capture's window cut it short, so that its length is not that of its work. */
    boolean isClipped() {
        return arguments().containsKey("clipped");
    }

    long endNanos() {
        return startNanos + nanos;
    }

    String name() {
        return text("name");
    }

    String text(String member) {
        return String.valueOf(members.getOrDefault(member, ""));
    }

    Map<?, ?> arguments() {
        return members.get("args") instanceof Map<?, ?> arguments ? arguments : Map.of();
    }

    long number(String argument, long otherwise) {
        return arguments().get(argument) instanceof Number number ? number.longValue() : otherwise;
    }

    String textArgument(String argument) {
        return arguments().get(argument) instanceof String text ? text : "";
    }

    /** -1 unless the trace is merged. */
    long rank() {
        return number(RANK, -1);
    }

    /** -1 unless it is a step. */
    long stepNumber() {
        Matcher step = STEP.matcher(name());
        return step.matches() ? Long.parseLong(step.group(1)) : -1;
    }

    /** The second of each pair of categories is what PyTorch called it before version 1.12. */
    Kind kind() {
        return switch (text("cat")) {
            case "user_annotation" -> stepNumber() >= 0 ? Kind.STEP : Kind.ANNOTATION;
            case "cpu_op", "Operator" -> name().startsWith("ProfilerStep#") ? Kind.STEP : Kind.OPERATION;
            case "cuda_runtime", "Runtime", "cuda_driver" ->
                name().startsWith("wait for ") || name().contains("Synchronize") ? Kind.WAIT : Kind.CALL;
            case "kernel", "Kernel" ->
                arguments().containsKey("Collective name") || name().startsWith("nccl") || name().contains("ncclKernel")
                        ? Kind.COMMUNICATION
                        : Kind.COMPUTE;
            case "gpu_memcpy", "Memcpy", "gpu_memset", "Memset" -> Kind.MEMORY;
            case "jvm", "activity", "overhead" -> Kind.BACKGROUND;
            default -> Kind.OTHER;
        };
    }
}
