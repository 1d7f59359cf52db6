package dev.lungo.app;

import java.util.List;
import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        description = "Print a script that completes commands and flags in bash and zsh.",
        footer = {"", "Use it with: source <(lungo completion)"},
        abbreviateSynopsis = true)
final class CompletionCommand implements Subcommand {
    /** These commands read their first word themselves, so the parser does not know of it. */
    static final Map<String, List<String>> ACTIONS = Map.of(
            "plans", List.of("list", "tune", "show", "pin", "unpin", "merge", "clear"),
            "trace", List.of("summary", "diff", "merge", "report"),
            "collectives", List.of("analyze", "check"));

    @Override
    public void run(Console console) {
        CommandLine parser = Main.wholeParser();
        parser.getSubcommands().forEach((name, command) -> {
            for (String action : ACTIONS.getOrDefault(name, List.of())) {
                command.addSubcommand(action, Main.create(name));
            }
        });
        // Models and files are plain strings to the parser, whose script would offer no file names for them.
        console.print(AutoComplete.bash("lungo", parser).replace("compopt +o default", "compopt -o default"));
    }
}
