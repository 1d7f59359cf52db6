package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CompletionCommandTest {
    static Set<String> commands() {
        return Main.wholeParser().getSubcommands().keySet();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void theActionsAreThoseInTheSynopsis(String command) {
        String[] synopsis = Main.wholeParser()
                .getSubcommands()
                .get(command)
                .getCommandSpec()
                .usageMessage()
                .customSynopsis();
        List<String> shown = Pattern.compile("(?:lungo " + command + "| \\|) \\[?([a-z]+)")
                .matcher(String.join("\n", synopsis))
                .results()
                .map(action -> action.group(1))
                .toList();
        assertThat(CompletionCommand.ACTIONS.getOrDefault(command, List.of()))
                .containsExactlyInAnyOrderElementsOf(shown);
    }

    @Test
    void everyActionIsOneThatItsCommandKnows() {
        CompletionCommand.ACTIONS.forEach((command, actions) -> {
            // With these, an action gets no further than its own check of them.
            String rest = command.equals("collectives") ? " --ranks 0" : command.equals("plans") ? " a b c" : "";
            String refusal = Cli.lungo(Cli.words(command + " polish" + rest)).err();
            for (String action : actions) {
                assertThat(Cli.lungo(Cli.words(command + " " + action + rest)).err())
                        .isNotEqualTo(refusal.replace("polish", action));
                assertThat(refusal).contains(action);
            }
        });
    }

    @Test
    void theScriptKnowsCommandsActionsAndFlags() {
        assertThat(Cli.lungo("completion").result())
                .contains("_picocli_lungo_run", "_picocli_lungo_plans_unpin", "--min-p", "compopt -o default")
                .doesNotContain("compopt +o default");
    }
}
