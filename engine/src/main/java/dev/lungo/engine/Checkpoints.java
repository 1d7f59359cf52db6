package dev.lungo.engine;

import dev.lungo.LoadOptions;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.hub.Hub;
import dev.lungo.models.hub.Need;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Opens a model's files as the load options ask. */
public final class Checkpoints {
    private Checkpoints() {}

    /** Finds a model's files, downloading those that are needed. */
    public static Checkpoint open(String model, Need need, LoadOptions options) {
        return Checkpoint.open(Hub.fromEnvironment().resolve(model, need, options.downloadListener()::progress));
    }

    public static Network network(Checkpoint checkpoint, LoadOptions options) {
        return checkpoint.network(
                options.quantize()
                        .map(type -> ElementType.valueOf(type.toUpperCase(Locale.ROOT)))
                        .orElse(null),
                options.context().orElse(0));
    }

    /** A hub model's small files tell whether its gigabytes of safetensors would be of any use. */
    static void refuseBeforeDownloading(String model, LoadOptions options) {
        Hub hub = Hub.fromEnvironment();
        Path small = hub.resolve(model, Need.TOKENIZER, options.downloadListener()::progress);
        if (Files.isDirectory(small) && small.startsWith(hub.cache())) {
            try (Checkpoint checkpoint = Checkpoint.open(small)) {
                checkpoint.requireSupported();
            }
        }
    }
}
