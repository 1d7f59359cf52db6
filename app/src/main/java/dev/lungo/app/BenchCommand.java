package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.tooling.JsonObject;
import dev.lungo.tooling.Workbench;
import java.util.Arrays;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Time how fast a model reads a prompt and writes a reply.",
        abbreviateSynopsis = true,
        sortOptions = false)
final class BenchCommand implements Subcommand {
    private static final int MAX_REPEATS = 10_000;

    @Parameters(paramLabel = "MODEL", description = MODEL_HELP)
    String modelName = "";

    @Option(
            names = {"-p", "--n-prompt"},
            paramLabel = "N",
            order = 1,
            description = "Tokens in the prefill test; 0 skips it (default: 512).")
    int promptTokens = 512;

    @Option(
            names = {"-n", "--n-gen"},
            paramLabel = "N",
            order = 2,
            description = "Tokens in the decode test; 0 skips it (default: 128).")
    int replyTokens = 128;

    @Option(
            names = {"-d", "--depth"},
            paramLabel = "N",
            order = 3,
            description = "Tokens already in the cache (default: 0).")
    int depth;

    @Option(
            names = {"-np", "--parallel"},
            paramLabel = "N",
            order = 4,
            description = "Requests at once; speeds are their total (default: 1).")
    int parallel = 1;

    @Option(
            names = {"-r", "--repetitions"},
            paramLabel = "N",
            order = 5,
            description = "Timed repeats, after one warm-up (default: 5).")
    int repeats = 5;

    @Option(names = "--json", order = 6, description = "Print the medians, each repeat and the settings as JSON.")
    boolean json;

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public String sharedModel() {
        return modelName;
    }

    @Override
    public void run(Console console) {
        UsageException.requireWithin("-p", promptTokens, 0, Integer.MAX_VALUE);
        UsageException.requireWithin("-n", replyTokens, 0, Integer.MAX_VALUE);
        UsageException.requireWithin("--depth", depth, 0, Integer.MAX_VALUE);
        UsageException.requireWithin("--parallel", parallel, 1, Integer.MAX_VALUE);
        UsageException.requireWithin("-r", repeats, 1, MAX_REPEATS);
        if (promptTokens == 0 && replyTokens == 0) {
            throw new UsageException("-p 0 and -n 0 skip both tests. Give one of them some tokens.");
        }
        LoadOptions options = load.options(console);
        try (Workbench model = Workbench.load(modelName, options)) {
            console.note(model.toString());
            double[] prefill =
                    promptTokens == 0 ? new double[0] : model.benchPrefill(promptTokens, depth, parallel, repeats);
            printRow("prefill", promptTokens, prefill, console);
            double[] decode =
                    replyTokens == 0 ? new double[0] : model.benchDecode(replyTokens, depth, parallel, repeats);
            printRow("decode", replyTokens, decode, console);
            if (json) {
                console.println(toJson(prefill, decode, model, options).toString());
            }
        }
    }

    private void printRow(String test, int tokens, double[] speeds, Console console) {
        if (!json && speeds.length > 0) {
            var range = Arrays.stream(speeds).summaryStatistics();
            console.println(Figures.format(
                    "%-7s %5d tokens  %9.1f tokens/s  (median of %d, from %.1f to %.1f)",
                    test, tokens, median(speeds), speeds.length, range.getMin(), range.getMax()));
        }
    }

    private JsonObject toJson(double[] prefill, double[] decode, Workbench model, LoadOptions options) {
        return new JsonObject()
                .put("prefill_tokens_per_second", median(prefill))
                .put("decode_tokens_per_second", median(decode))
                .put("prefill_samples", prefill)
                .put("decode_samples", decode)
                .put("model", modelName)
                .put("prompt_tokens", promptTokens)
                .put("generated_tokens", replyTokens)
                .put("depth", depth)
                .put("parallel", parallel)
                .put("repeats", repeats)
                .put("device", options.device())
                .put("same_bits", options.sameBits())
                .put("kernels", model.kernels())
                .put("threads", model.threads())
                .put("context", model.contextLength())
                .put("step_tokens", model.stepTokens())
                .put("quantize", options.quantize().orElse(null))
                .put("kv_type", options.kvType())
                .put("cp", options.contextParallel())
                .put("tp", options.tensorParallel());
    }

    /** NaN for no values. */
    private static double median(double[] values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return sorted.length == 0 ? Double.NaN : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
