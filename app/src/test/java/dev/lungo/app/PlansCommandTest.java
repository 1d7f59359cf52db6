package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.LoadOptions;
import dev.lungo.tooling.StoredPlans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlansCommandTest {
    /** Plans belong to a thread count, and no other test runs on three, so this one has its section to itself. */
    private static Cli.Outcome lungo(String words) {
        return Cli.lungo(Cli.words(words + " --threads 3"));
    }

    @Test
    void missesAreTunedShownPinnedClearedAndMerged(@TempDir Path folder) throws IOException {
        lungo("plans clear").result();
        assertThat(lungo("plans tune MODEL --missed").result())
                .contains("nothing was stored")
                .doesNotContain("They are in");
        lungo("run MODEL hi -n 1").result();
        assertThat(lungo("plans tune MODEL --missed").result()).contains("Tuned every plan", "They are in");
        String key = lungo("plans list")
                .result()
                .lines()
                .dropWhile(line -> !line.endsWith("3 threads: in use here"))
                .filter(line -> line.contains("product.") && line.endsWith(" ms"))
                .findFirst()
                .orElseThrow()
                .strip()
                .split(" ", 2)[0];
        List<String> candidates = lungo("plans show " + key).result().lines().toList();
        assertThat(candidates)
                .hasSizeGreaterThan(1)
                .filteredOn(line -> line.endsWith("winner"))
                .hasSize(1);

        String tag = candidates.getLast().strip().split(" +", 4)[2];
        lungo("plans pin " + key + " " + tag).result();
        assertThat(lungo("plans list").result()).contains(key + "  " + tag + "  pinned");
        assertThat(Cli.lungo("plans", "list", "--threads", "5").result()).contains("threads 3 (here 5)");
        lungo("plans pin " + key + " fastest").assertFails(1, "no candidate 'fastest'");
        lungo("plans unpin " + key).result();
        lungo("plans unpin " + key).assertFails(1, "not pinned");

        Path copy = Files.copy(new StoredPlans(LoadOptions.builder().build()).file(), folder.resolve("copy.txt"));
        lungo("plans clear").result();
        lungo("plans show " + key).assertFails(1, "has not been tuned");
        assertThat(Cli.lungo("plans", "merge", copy.toString()).result()).matches("(?s)Added [1-9].*");
        assertThat(lungo("plans show " + key).result().lines()).isEqualTo(candidates);

        Cli.lungo("plans", "clear", "--threads", "5").result();
        assertThat(lungo("plans list").result()).contains(key);
        Cli.lungo("plans", "clear", "--all", "--threads", "5").result();
        lungo("plans show " + key).assertFails(1, "has not been tuned");
    }

    @Test
    void wrongInputIsNamed() {
        lungo("plans show nonsense:x").assertFails(1, "nonsense");
        lungo("plans merge no-such-file.txt").assertFails(1, "no-such-file.txt");
        lungo("plans tune MODEL --missed --all").assertFails(2, "not both");
        lungo("plans polish").assertFails(2, "'polish' is not an action");
    }
}
