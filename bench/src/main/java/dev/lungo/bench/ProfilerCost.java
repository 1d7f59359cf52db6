package dev.lungo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.FinishReason;
import dev.lungo.GenerationOptions;
import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Locale;

/**
 * What the profiler costs a model's decoding, and a failure if that is over its limits. A machine drifts by more than
 * the cost, so short replies with and without recording take turns, and the median of their ratios counts.
 */
public final class ProfilerCost {
    private static final String MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
    private static final double RECORDING_LIMIT = 0.03;
    private static final double IDLE_LIMIT = 0.005;
    private static final int WARM_UP_PAIRS = 20;
    private static final int PAIRS = 201;
    private static final int STEPS = 24;
    private static final int PROBES = 100_000_000;
    private static final GenerationOptions REPLY = GenerationOptions.builder()
            .temperature(0)
            .speculation(false)
            .maxTokens(STEPS)
            .build();

    private ProfilerCost() {}

    public static void main(String[] arguments) {
        double[] ratios = new double[PAIRS];
        double[] stepNanos = new double[PAIRS];
        double probesPerStep;
        try (Model model =
                Lungo.load(MODEL, LoadOptions.builder().quantize("q8_0").build())) {
            for (int pair = -WARM_UP_PAIRS; pair < PAIRS; pair++) {
                double first = stepNanos(model, pair % 2 == 0);
                double second = stepNanos(model, pair % 2 != 0);
                stepNanos[Math.max(0, pair)] = pair % 2 == 0 ? second : first;
                ratios[Math.max(0, pair)] = pair % 2 == 0 ? first / second : second / first;
            }
            probesPerStep = probesPerStep(model);
        }
        Arrays.sort(ratios);
        Arrays.sort(stepNanos);
        double recording = ratios[PAIRS / 2] - 1;
        double probeNanos = probeNanos();
        double idle = probeNanos * probesPerStep / stepNanos[PAIRS / 2];
        System.out.printf(
                Locale.ROOT,
                "Recording: %.2f%% of a step of %.2f ms (quartiles %.2f%% and %.2f%%).%n",
                100 * recording,
                stepNanos[PAIRS / 2] / 1e6,
                100 * (ratios[PAIRS / 4] - 1),
                100 * (ratios[3 * PAIRS / 4] - 1));
        System.out.printf(
                Locale.ROOT, "Idle: %.0f probes of %.2f ns, %.3f%%.%n", probesPerStep, probeNanos, 100 * idle);
        System.exit(recording < RECORDING_LIMIT && idle < IDLE_LIMIT ? 0 : 1);
    }

    private static double stepNanos(Model model, boolean recorded) {
        if (!recorded) {
            return stepNanos(model);
        }
        try (DirectCapture capture = Profiler.global().configure(CaptureRequest.parse(""))) {
            capture.start();
            return stepNanos(model);
        }
    }

    private static double stepNanos(Model model) {
        // What getting a capture ready or dropping one leaves to other threads is no cost of a step.
        reply(model);
        long start = System.nanoTime();
        reply(model);
        return (double) (System.nanoTime() - start) / STEPS;
    }

    private static void reply(Model model) {
        if (model.complete("Once upon a time", REPLY).finishReason() != FinishReason.LENGTH) {
            throw new IllegalStateException("The reply has fewer than " + STEPS + " tokens.");
        }
    }

    /** An upper bound: no slice takes more than two probes. */
    private static double probesPerStep(Model model) {
        try (DirectCapture capture = Profiler.global().configure(CaptureRequest.parse(""))) {
            capture.start();
            reply(model);
            ByteArrayOutputStream trace = new ByteArrayOutputStream();
            capture.write(trace);
            return 2.0
                    * trace.toString(UTF_8)
                            .lines()
                            .filter(line -> line.startsWith("{\"ph\":\"X\""))
                            .count()
                    / STEPS;
        }
    }

    /** A span's probe, which is the dearest. It reads a volatile field, so the compiler cannot drop it. */
    private static double probeNanos() {
        long start = System.nanoTime();
        for (int i = 0; i < PROBES; i++) {
            Profiler.global().operation("idle").close();
        }
        return (double) (System.nanoTime() - start) / PROBES;
    }
}
