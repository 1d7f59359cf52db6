package dev.lungo.tooling;

import dev.lungo.LoadOptions;
import dev.lungo.engine.Backends;
import dev.lungo.engine.Checkpoints;
import dev.lungo.engine.Failures;
import dev.lungo.engine.Sizing;
import dev.lungo.engine.ranks.Job;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.ir.Network;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.ModelFileException;
import dev.lungo.models.hub.Need;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a model's files hold. No weights are read.
 *
 * @param memory null if Lungo cannot run the model
 * @param problem why it cannot, or null
 */
public record Inspection(
        String format,
        String architecture,
        Map<String, String> settings,
        List<Entry> tensors,
        @Nullable Memory memory,
        @Nullable String problem) {
    public record Entry(String name, String type, long[] shape, long bytes) {}

    /** @param context the tokens asked for, or else the model's own limit */
    public record Memory(long weightBytes, long cacheBytesPerToken, long bytesPerSequence, int context) {}

    public static Inspection of(String model, LoadOptions options) {
        Backend backend = Backends.usable(options.device());
        return Failures.translate(() -> {
            try (Checkpoint checkpoint = Checkpoints.open(model, Need.WEIGHTS, options)) {
                List<Entry> tensors = checkpoint.tensors().stream()
                        .map(tensor -> new Entry(tensor.name(), tensor.type(), tensor.shape(), tensor.bytes()))
                        .toList();
                Memory memory = null;
                String problem = null;
                try {
                    Network network = Checkpoints.network(checkpoint, options);
                    Job.Needs needs = Sizing.estimate(network, backend, options, checkpoint.usualContext());
                    memory = new Memory(
                            needs.weightBytes(),
                            needs.tokenBytes(),
                            needs.seatBytes(),
                            options.context().orElse(checkpoint.usualContext()));
                } catch (ModelFileException | IllegalArgumentException e) {
                    problem = e.getMessage();
                }
                return new Inspection(
                        checkpoint.format(),
                        checkpoint.architecture(),
                        checkpoint.settings(),
                        tensors,
                        memory,
                        problem);
            }
        });
    }
}
