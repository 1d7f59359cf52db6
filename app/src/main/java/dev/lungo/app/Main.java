package dev.lungo.app;

import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** Reads the arguments, runs one command, and turns its outcome into an exit code. */
@Command(
        name = "lungo",
        description = "Runs open-weight language models.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {"", "MODEL is a GGUF file, a folder of safetensors, org/name, or org/name:Q4_K_M."})
public final class Main {
    private static final List<String> COMMANDS = List.of(
            "run",
            "serve",
            "score",
            "embed",
            "tokenize",
            "bench",
            "pull",
            "inspect",
            "plans",
            "trace",
            "collectives",
            "doctor",
            "completion");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = 101,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            order = 100,
            description = "Show stack traces and debug messages.")
    boolean verbose;

    private Main() {}

    public static void main(String[] arguments) {
        // The libraries below put numbers into their messages too.
        Locale.setDefault(Locale.ROOT);
        // Otherwise picocli loads these packages at every start.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        System.exit(run(Console.ofProcess(), arguments));
    }

    static int run(Console console, String... arguments) {
        Main main = new Main();
        try (console) {
            main.execute(console, arguments);
            return 0;
        } catch (Console.ReaderLeft e) {
            return 0;
        } catch (ParameterException e) {
            console.error(Errors.describeUsage(e));
            return 2;
        } catch (UsageException e) {
            console.error(Errors.describe(e));
            return 2;
        } catch (RuntimeException | Error e) {
            console.error(Errors.describe(e));
            if (main.verbose) {
                console.note(Errors.stackTrace(e));
            }
            return 1;
        }
    }

    private void execute(Console console, String[] arguments) {
        CommandLine parser = parser(commandName(arguments));
        ParseResult parsed = parser.parseArgs(arguments);
        ParseResult command = parsed.subcommand();
        PlainLoggerFinder.setVerbose(verbose);
        if (help) {
            CommandLine subject =
                    command == null ? parser : command.commandSpec().commandLine();
            console.print(subject.getUsageMessage(CommandLine.Help.Ansi.OFF));
        } else if (version) {
            console.println("lungo " + version());
        } else if (command == null) {
            throw new UsageException("Name a command: %s. See lungo --help.".formatted(String.join(", ", COMMANDS)));
        } else {
            CommandSpec spec = command.commandSpec();
            Subcommand subcommand = (Subcommand) spec.userObject();
            CommandSpec load = spec.mixins().get("load");
            if (load == null || !(load.userObject() instanceof LoadFlags flags)) {
                subcommand.run(console);
                return;
            }
            OptionalInt rank = flags.ranks.launchedRank();
            if (rank.isPresent()) {
                var _ = subcommand.sharedModel();
            }
            try {
                execute(
                        rank.orElse(0) > 0 ? () -> subcommand.follow(flags, console) : () -> subcommand.run(console),
                        flags,
                        console);
            } catch (RuntimeException e) {
                rank.ifPresent(_ -> RankFlags.tellOtherRanks(e));
                throw e;
            }
        }
    }

    private static void execute(Runnable work, LoadFlags flags, Console console) {
        if (flags.isProfiled()) {
            ProfiledRun.run(
                    work,
                    flags.profile == null ? null : flags.ranks.fileOfThisRank(flags.profile),
                    flags.profileKeys,
                    console);
        } else {
            work.run();
        }
    }

    static CommandLine wholeParser() {
        return new Main().parser("");
    }

    /** Builds only the named command, since reading the others' annotations would delay the start. */
    private CommandLine parser(String commandName) {
        CommandLine parser = new CommandLine(this);
        for (String name : commandName.isEmpty() ? COMMANDS : List.of(commandName)) {
            parser.addSubcommand(name, create(name));
        }
        // Prompts and stop strings may look like anything.
        return parser.setExpandAtFiles(false)
                .setTrimQuotes(false)
                .setPosixClusteredShortOptionsAllowed(false)
                .setAllowOptionsAsOptionParameters(true)
                .setOverwrittenOptionsAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(32);
    }

    private static String commandName(String[] arguments) {
        for (String argument : arguments) {
            if (!argument.startsWith("-")) {
                return argument;
            }
        }
        return "";
    }

    static Subcommand create(String name) {
        return switch (name) {
            case "run" -> new RunCommand();
            case "serve" -> new ServeCommand();
            case "score" -> new ScoreCommand();
            case "tokenize" -> new TokenizeCommand();
            case "bench" -> new BenchCommand();
            case "pull" -> new PullCommand();
            case "inspect" -> new InspectCommand();
            case "plans" -> new PlansCommand();
            case "doctor" -> new DoctorCommand();
            case "trace" -> new TraceCommand();
            case "collectives" -> new CollectivesCommand();
            case "embed" -> new EmbedCommand();
            case "completion" -> new CompletionCommand();
            default ->
                throw new UsageException(
                        "'%s' is not a command. Use one of %s.".formatted(name, String.join(", ", COMMANDS)));
        };
    }

    static String version() {
        var descriptor = Main.class.getModule().getDescriptor();
        return descriptor == null ? "(unpackaged)" : descriptor.rawVersion().orElse("(unpackaged)");
    }
}
