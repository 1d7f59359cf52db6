package dev.lungo.cuda.cupti;

import dev.lungo.cuda.CudaBackend;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.models.Checkpoint;
import dev.lungo.runtime.executor.ExecutorOptions;
import dev.lungo.runtime.plans.PlanMode;
import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** A tiny model on the GPU, which takes one token at a time. Its first step is launched, and later ones are replayed. */
final class Decoder implements AutoCloseable {
    private static final Path ROOT = Path.of(System.getProperty("lungo.root"));
    private static final int[] TOKENS = IntStream.range(0, 32).toArray();

    private final Checkpoint checkpoint = Checkpoint.open(ROOT.resolve("fixtures/models/qwen3"));
    private final Program program;
    private int position;

    Decoder() {
        this(TestGpu.libraries());
    }

    Decoder(LibrarySearch libraries) {
        ProgramOptions options = new ProgramOptions(
                new StepLimits(1, 1, TOKENS.length, StepLimits.pagesFor(TOKENS.length)),
                KvType.F16,
                1,
                null,
                ExecutorOptions.defaults(),
                null,
                PlanMode.HEURISTIC,
                false,
                TestGpu.kernelCache());
        program = new CudaBackend(libraries).compile(checkpoint.network(null), options);
    }

    /** Returns with a capture on, as a careless program would. */
    static void main() {
        Decoder decoder = new Decoder();
        capture("");
        decoder.step();
        System.out.println("stepped");
    }

    static DirectCapture capture(String keys) {
        DirectCapture capture = Profiler.global().configure(CaptureRequest.parse(keys));
        capture.start();
        return capture;
    }

    float[] step() {
        try (Span _ = Profiler.global().step()) {
            program.step().clear();
            program.step().add(TOKENS, position++ % TOKENS.length, 1, new int[] {0, 1}, 1);
            program.run();
            float[] logits = new float[300];
            program.readLogits(0, logits);
            return logits;
        }
    }

    @Override
    public void close() {
        program.close();
        checkpoint.close();
    }
}
