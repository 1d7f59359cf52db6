package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.tooling.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that loads a model. */
final class LoadFlags {
    @Option(
            names = {"-t", "--threads"},
            paramLabel = "N",
            order = 50,
            description = "Threads of each rank (default: its share of the usable cores).")
    @Nullable
    Integer threads;

    @Option(
            names = {"-c", "--context", "--ctx-size"},
            paramLabel = "N",
            order = 51,
            description = "Most tokens in a prompt and its reply (default: the model's limit, or what fits in memory).")
    @Nullable
    Integer context;

    @Option(
            names = {"-ub", "--step-tokens"},
            paramLabel = "N",
            order = 52,
            description = "Most tokens in one step (default: 512; on a GPU 2048, or what fits).")
    @Nullable
    Integer stepTokens;

    @Option(
            names = "--device",
            paramLabel = "NAME",
            order = 53,
            description = "Where the model runs: cpu (default), cuda or cuda:N.")
    String device = "cpu";

    @Option(
            names = "--isa",
            paramLabel = "NAME",
            order = 54,
            description = "CPU kernels: avx512, avx512-base, avx2, vector or scalar (default: the fastest).")
    @Nullable
    String isa;

    @Option(
            names = "--quantize",
            paramLabel = "TYPE",
            order = 55,
            description = "Quantise float weights while loading: q8_0 or q4_0.")
    @Nullable
    String quantize;

    @Option(
            names = "--kv-type",
            paramLabel = "TYPE",
            order = 56,
            description = "Type of cached keys and values: f16 (default), f32 or q8_0.")
    @Nullable
    String kvType;

    @Option(
            names = {"--chat-template", "--chat-template-file"},
            paramLabel = "FILE",
            order = 57,
            description = "A Jinja template, in place of the model's own.")
    @Nullable
    String chatTemplate;

    @Option(
            names = "--plans",
            paramLabel = "MODE",
            order = 58,
            description = "Without a stored plan: heuristic (default) guesses, tune searches, frozen fails.")
    String plans = "heuristic";

    @Option(
            names = "--same-bits",
            order = 59,
            description = "Keep a request's logits the same in any batch, as the CPU always does.")
    boolean sameBits;

    @Option(
            names = "--profile",
            paramLabel = "FILE",
            order = 60,
            description = "Write a trace of the whole command, gzipped if FILE ends in .gz.")
    @Nullable
    String profile;

    @Option(
            names = "--profile-key",
            paramLabel = "KEY=VALUE",
            order = 61,
            description = "A setting for that trace, such as HTA_NAMES=true. May be repeated.")
    List<String> profileKeys = new ArrayList<>();

    @Mixin
    RankFlags ranks = new RankFlags();

    boolean isProfiled() {
        return profile != null || !profileKeys.isEmpty();
    }

    /** Refuses a device that cannot be used, so that no input is read for nothing. */
    LoadOptions options(Console console) {
        return options(console, _ -> {});
    }

    /** The same with a command's own settings. */
    LoadOptions options(Console console, Consumer<LoadOptions.Builder> more) {
        LoadOptions.Builder builder = resources(console);
        try {
            more.accept(builder);
            ranks.applyTo(builder);
            builder.device(device).sameBits(sameBits).plans(plans);
            if (isa != null) {
                builder.isa(isa);
            }
            if (quantize != null) {
                builder.quantize(quantize);
            }
            if (kvType != null) {
                builder.kvType(kvType);
            }
            var _ = builder.build();
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
        if (!device.equalsIgnoreCase("cpu")) {
            Machine.requireDevice(builder.build());
        }
        if (chatTemplate != null) {
            builder.chatTemplate(InputFile.read(chatTemplate, console).text());
        }
        return builder.build();
    }

    /** Without the flags that change a model's results, of which the device is one. */
    LoadOptions referenceOptions(Console console) {
        return resources(console).build();
    }

    private LoadOptions.Builder resources(Console console) {
        LoadOptions.Builder builder = LoadOptions.builder().downloadListener(console.downloads());
        try {
            if (threads != null) {
                builder.threads(threads);
            }
            if (context != null) {
                builder.context(context);
            }
            if (stepTokens != null) {
                builder.stepTokens(stepTokens);
            }
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
        return builder;
    }
}
