package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.ByteEdits;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.runtime.profiler.CaptureRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The text that asks the profiler for a capture. None is started. */
public final class CaptureRequestTarget implements Target {
    private static final Oracle ORACLE = new Oracle(IllegalArgumentException.class);
    private static final String SEED = """
            # A comment.
            ACTIVITY_TYPES = kernel, cpu_op
            ACTIVITIES_DURATION_SECS=2 # Why.
            ACTIVITIES_ITERATIONS=3
            activities_log_file=trace.json.gz
            PROFILE_WITH_STACK=yes
            """;

    private final ByteEdits edits =
            new ByteEdits(Dictionary.ofClasses(CaptureRequest.class, "{RequestKey,Category,CaptureRequest}"));

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        String text = edits.applyAll(SEED, choices);
        Files.writeString(folder.resolve("request.txt"), text);
        return ORACLE.accepts(() -> {
            CaptureRequest request = CaptureRequest.parse(text).confinedTo(folder);
            Oracle.require(
                    request.duration().isPositive() && !request.categories().isEmpty(), "A request asks for nothing.");
        });
    }
}
