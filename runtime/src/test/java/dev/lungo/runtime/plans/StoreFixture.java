package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Adds a store in a folder that does not exist yet. */
abstract class StoreFixture extends PlansFixture {
    static final String FIELDS = " workspace=0 ns=5 wins=1 deterministic=true limit=536870912";

    @TempDir
    Path temp;

    Path file;
    PlanStore store;

    @BeforeEach
    void nameTheStore() {
        file = temp.resolve("home/plans.txt");
        store = PlanStore.at(file);
    }

    void write(String... lines) throws IOException {
        write((String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8));
    }

    void write(byte[] bytes) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
    }

    void restart(PlanOptions options) {
        restart(store, HERE, options);
    }

    StoreSection onlySection() {
        List<StoreSection> sections = store.sections();
        assertThat(sections).hasSize(1);
        return sections.getFirst();
    }
}
