package dev.lungo.app;

import dev.lungo.LungoException;
import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.InvalidPathException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Puts failures into words. */
final class Errors {
    private static final int MAX_CAUSES = 16;

    private Errors() {}

    static String describe(Throwable failure) {
        Throwable cause = failure;
        for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                return outOfMemory(String.valueOf(cause.getMessage()));
            }
        }
        return switch (failure) {
            case LungoException _, UsageException _ -> String.valueOf(failure.getMessage());
            case InvalidPathException name ->
                "Cannot use %s as a file's name: %s.".formatted(name.getInput(), name.getReason());
            // A fault of Lungo's own, for which the class is part of the report.
            default -> "Unexpected failure: " + failure + ". Add --verbose to see where it happened.";
        };
    }

    private static String outOfMemory(String detail) {
        if (detail.contains("heap") || detail.contains("GC overhead")) {
            return "The Java heap of %s is full. Allow more, such as with LUNGO_JAVA_OPTS=-Xmx4g."
                    .formatted(Figures.size(Runtime.getRuntime().maxMemory()));
        }
        return "Out of memory (%s). Use a smaller model or --context, or raise the limit in LUNGO_JAVA_OPTS."
                .formatted(detail);
    }

    static String describeUsage(ParameterException failure) {
        String command = failure.getCommandLine().getCommandSpec().qualifiedName();
        String remedy = "See " + command + " --help.";
        if (failure instanceof UnmatchedArgumentException unmatched) {
            if (command.endsWith(" run")) {
                remedy += unmatched.isUnknownOption()
                        ? " A prompt that starts with a dash goes after --."
                        : " A prompt of several words needs quotes.";
            }
        }
        return failure.getMessage() + ". " + remedy;
    }

    /** @param attempt such as "read notes.txt" */
    static LungoException cannot(String attempt, IOException failure) {
        return new LungoException("Cannot %s: %s.".formatted(attempt, FileFaults.reason(failure)), failure);
    }

    static String stackTrace(Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return trace.toString().stripTrailing();
    }
}
