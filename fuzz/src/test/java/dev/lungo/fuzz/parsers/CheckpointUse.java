package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Oracle;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.models.Checkpoint;
import dev.lungo.models.ModelFileException;
import java.io.IOException;
import java.nio.file.Path;

/** Asks a checkpoint for each of its parts, which fail separately. No kernel runs. */
final class CheckpointUse {
    private static final Oracle ORACLE = new Oracle(ModelFileException.class);

    private CheckpointUse() {}

    /** Whether it gives a graph. */
    static boolean exercise(Path path) throws IOException {
        return ORACLE.accepts(() -> {
            try (Checkpoint model = Checkpoint.open(path)) {
                ORACLE.accepts(model::settings);
                ORACLE.accepts(model::tensors);
                ORACLE.accepts(model::chatTemplate);
                ORACLE.accepts(model::specialTokens);
                ORACLE.accepts(model::samplingDefaults);
                ORACLE.accepts(() -> model.endTokens(null));
                if (ORACLE.accepts(model::tokenizer)) {
                    ORACLE.accepts(() -> model.endTokens(model.tokenizer()));
                    TokenizerUse.ORACLE.accepts(() -> TokenizerUse.exercise(model.tokenizer()));
                }
                var _ = model.network(null, model.contextLength());
                var _ = model.network(ElementType.Q8_0);
            }
        });
    }
}
