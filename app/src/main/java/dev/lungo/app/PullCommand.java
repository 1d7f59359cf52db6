package dev.lungo.app;

import dev.lungo.tooling.Downloads;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Download a model's newest revision, and print where it is.", abbreviateSynopsis = true)
final class PullCommand implements Subcommand {
    @Parameters(paramLabel = "MODEL", description = "org/name, or org/name:Q4_K_M.")
    String modelName = "";

    @Override
    public void run(Console console) {
        console.println(Downloads.pull(modelName, console.downloads()).toString());
    }
}
