package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Oracle;
import dev.lungo.fuzz.Target;
import dev.lungo.fuzz.input.ByteEdits;
import dev.lungo.fuzz.input.Choices;
import dev.lungo.fuzz.input.Dictionary;
import dev.lungo.fuzz.input.Seeds;
import dev.lungo.runtime.plans.Machine;
import dev.lungo.runtime.plans.PlanException;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.StoreSection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A plan store, read, merged into another and changed. What it held must survive being saved. */
public final class PlanStoreTarget implements Target {
    private static final Oracle ORACLE = new Oracle(PlanException.class);
    private static final Machine HERE = new Machine("Zen 5", 512, 2, "1.0", "1", 25, "");
    private static final PlanKey KEY = PlanKey.of("matmul", 64, 2048);

    /** Nearly every input has a damaged line to warn of. Held here, since a logger that is dropped forgets its level. */
    private static final Logger LOGGER = Logger.getLogger(PlanStore.class.getPackageName());

    private final byte[] seed = Files.readAllBytes(Seeds.own("plans.txt"));
    private final ByteEdits edits = new ByteEdits(Dictionary.ofClasses(PlanStore.class, "{Store*,Machine,PlanKey}"));

    public PlanStoreTarget() throws IOException {
        LOGGER.setLevel(Level.OFF);
    }

    @Override
    public boolean run(Choices choices, Path folder) throws IOException {
        byte[] text = seed;
        while (choices.remain()) {
            text = edits.apply(text, choices);
        }
        Path file = Files.write(folder.resolve("plans.txt"), text);
        return ORACLE.accepts(() -> {
            List<StoreSection> sections = PlanStore.at(file).sections();
            PlanStore copy = PlanStore.at(folder.resolve("copy.txt"));
            var _ = copy.merge(file);
            Oracle.require(plans(copy.sections()).equals(plans(sections)), "Saving has changed the plans.");

            PlanStore changed = PlanStore.at(Files.copy(file, folder.resolve("changed.txt")));
            changed.pin(HERE, KEY, "tile=4");
            Oracle.require(changed.unpin(HERE, KEY), "A pin was lost.");
            Oracle.require(plans(changed.sections()).equals(plans(sections)), "Pinning has changed the plans.");
        });
    }

    private static List<String> plans(List<StoreSection> sections) {
        return sections.stream()
                .flatMap(section -> section.plans().stream()
                        .map(plan -> section.machine() + " " + plan.key() + " " + plan.tag() + " " + plan.nanos()))
                .toList();
    }
}
