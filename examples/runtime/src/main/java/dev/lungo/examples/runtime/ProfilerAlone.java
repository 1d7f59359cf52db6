package dev.lungo.examples.runtime;

import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/** Traces a program's own steps, beside the JVM's pauses and compilations, for Perfetto or {@code lungo trace}. */
public final class ProfilerAlone {
    private static final Profiler PROFILER = Profiler.global();

    private ProfilerAlone() {}

    public static void main(String[] arguments) {
        Path trace = Path.of(arguments.length > 0 ? arguments[0] : "sorting.json");
        try (DirectCapture capture = PROFILER.configure(CaptureRequest.parse(""))) {
            capture.start();
            for (int length = 1_000; length <= 100_000; length *= 10) {
                step(length);
            }
            capture.write(trace);
        }
        System.out.println("The trace is in " + trace);
    }

    /** Spans can stay in a program: while nothing records, each costs one test of a flag. */
    private static void step(int length) {
        try (Span _ = PROFILER.step()) {
            int[] numbers;
            try (Span _ = PROFILER.operation("fill")) {
                numbers = new Random(length).ints(length).toArray();
            }
            try (Span sorting = PROFILER.operation("sort")) {
                sorting.put("length", length);
                Arrays.sort(numbers);
            }
        }
    }
}
