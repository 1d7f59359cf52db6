package dev.lungo.app;

import dev.lungo.LoadOptions;
import dev.lungo.tooling.StoredPlans;
import dev.lungo.tooling.Workbench;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Tune a model's kernels for this machine, and manage the stored choices.",
        customSynopsis = {
            "lungo plans [list]",
            "       lungo plans tune MODEL [--missed | --all] [--budget SECONDS]",
            "       lungo plans show KEY | pin KEY TAG | unpin KEY",
            "       lungo plans merge FILE | clear [--all]"
        },
        sortOptions = false)
final class PlansCommand implements Subcommand {
    private static final int MAX_BUDGET_SECONDS = 86_400;

    @Parameters(hidden = true)
    List<String> words = new ArrayList<>();

    @Option(names = "--missed", order = 1, description = "Tune only the plans that earlier runs went without.")
    boolean missedOnly;

    @Option(
            names = "--budget",
            paramLabel = "SECONDS",
            order = 2,
            description = "Stop tuning after this long (default: 600).")
    int budgetSeconds = 600;

    @Option(
            names = "--all",
            order = 3,
            description = "Tune every plan that --plans frozen could need; clear other machines' plans too.")
    boolean all;

    @Mixin
    LoadFlags load = new LoadFlags();

    @Override
    public void run(Console console) {
        LoadOptions options = load.options(console);
        StoredPlans store = new StoredPlans(options);
        switch (words.isEmpty() ? "list" : words.getFirst()) {
            case "list" -> {
                arguments();
                List<String> lines = store.list();
                console.note(store.file()
                        + (lines.isEmpty() ? " has no plans. Make some with lungo plans tune MODEL." : ""));
                lines.forEach(console::println);
            }
            case "tune" -> tune(arguments("MODEL").getFirst(), options, store.file(), console);
            case "show" -> store.show(arguments("KEY").getFirst()).forEach(console::println);
            case "pin" -> store.pin(arguments("KEY", "TAG").getFirst(), words.getLast());
            case "unpin" -> store.unpin(arguments("KEY").getFirst());
            case "merge" ->
                console.println("Added %d entries."
                        .formatted(store.merge(Path.of(arguments("FILE").getFirst()))));
            case "clear" -> {
                arguments();
                store.clear(all);
            }
            default ->
                throw new UsageException("'%s' is not an action. Use list, tune, show, pin, unpin, merge or clear."
                        .formatted(words.getFirst()));
        }
    }

    private void tune(String modelName, LoadOptions options, Path store, Console console) {
        UsageException.requireWithin("--budget", budgetSeconds, 1, MAX_BUDGET_SECONDS);
        if (missedOnly && all) {
            throw new UsageException("Give --missed or --all, not both.");
        }
        Workbench.Scope scope = missedOnly ? Workbench.Scope.MISSED : all ? Workbench.Scope.ALL : Workbench.Scope.USUAL;
        try (Workbench model = Workbench.load(modelName, options)) {
            console.note(model.toString());
            console.println(
                    describe(model.tune(Duration.ofSeconds(budgetSeconds), scope, console::note), scope, store));
        }
    }

    private static String describe(Workbench.Tuned tuned, Workbench.Scope scope, Path store) {
        if (!tuned.settled()) {
            return "Time ran out. Run this again to go on, with a larger --budget if no plan was finished.";
        }
        String which = switch (scope) {
            case MISSED -> "earlier runs with these settings went without";
            case ALL -> "these settings can need";
            case USUAL -> "is usually needed";
        };
        String where = tuned.stored() == 0 ? "None was missing, so nothing was stored." : "They are in " + store + ".";
        return "Tuned every plan that %s. %s".formatted(which, where);
    }

    private List<String> arguments(String... names) {
        if (Math.max(0, words.size() - 1) != names.length) {
            throw new UsageException("Use: lungo plans %s %s"
                    .formatted(words.getFirst(), String.join(" ", names))
                    .strip());
        }
        return words.subList(words.size() - names.length, words.size());
    }
}
