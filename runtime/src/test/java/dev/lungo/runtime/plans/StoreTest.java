package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoreTest extends StoreFixture {
    private static final Machine UPGRADED = new Machine("Test CPU", 512, 2, "1.1", "7", 25, "");
    private static final Machine WIDER = new Machine("Test CPU", 512, 8, "1.0", "7", 25, "");

    @Test
    void aSecondStartSearchesNothing() throws IOException {
        restart(tuning);
        tagFor(problem(1));
        restart(tuning);
        FakeProblem problem = problem(1);

        assertThat(tagFor(problem)).isEqualTo("B");
        assertThat(cache.tune(problem, AMPLE)).isEqualTo(TuneOutcome.ALREADY_SETTLED);
        assertThat(problem.trialsOpened).hasValue(0);
        assertThat(plans.statistics()).isEqualTo(new Counts(1, 1, 0, 0, 0));
        assertThat(log.warnings).isEmpty();
        assertThat(Files.readAllLines(file))
                .containsExactly(
                        "lungo-plans 1",
                        "",
                        HEADER,
                        "plan mul:1 B workspace=64 ns=1000000 wins=1 deterministic=true limit=536870912"
                                + " times A=3000000 B=1000000 C=2000000");
    }

    @Test
    void aRunWithNothingToSaveTouchesNothing() {
        restart(heuristic);
        plans.save();
        plans.close();
        store.clear();
        store.clear(HERE);
        assertThat(store.unpin(HERE, key(1))).isFalse();
        assertThat(store.sections()).isEmpty();
        assertThat(temp).isEmptyDirectory();
    }

    @Test
    void missesWaitInTheStoreUntilTheyAreTunedOrForgotten() {
        restart(heuristic);
        Stream.of(1, 2, 3).forEach(shape -> tagFor(problem(shape)));
        restart(heuristic);
        assertThat(plans.misses()).containsExactly(key(1), key(2), key(3));
        cache.tune(problem(1), AMPLE);
        plans.forgetMiss(key(2));
        restart(frozen);
        assertThat(plans.misses()).containsExactly(key(3));
        assertThat(tagFor(problem(1))).isEqualTo("B");
    }

    @Test
    void winnersAreSavedWithoutBeingAskedAndCloseEndsTheThread() throws Exception {
        Files.createDirectories(file.getParent());
        try (WatchService watch = file.getFileSystem().newWatchService()) {
            file.getParent().register(watch, StandardWatchEventKinds.ENTRY_CREATE);
            restart(tuning);
            assertThat(saverThreads()).isZero();
            tagFor(problem(1));
            while (!Files.exists(file)) {
                var signal = watch.take();
                signal.pollEvents();
                signal.reset();
            }
        }
        assertThat(onlySection().plans()).hasSize(1);
        assertThat(saverThreads()).isOne();
        plans.close();
        tagFor(problem(2));
        assertThat(saverThreads()).isZero();
    }

    @Test
    void anInterruptedThreadStillSaves() {
        restart(tuning);
        tagFor(problem(1));
        Thread.currentThread().interrupt();
        plans.save();
        plans.close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(onlySection().plans()).hasSize(1);
    }

    @Test
    void aChoiceHoldsOnlyUnderTheSettingsThatItWasMeasuredUnder() {
        List<PlanOptions> settings = List.of(
                tuning, tuning.withDeterministic(false), tuning.withWorkspaceLimit(10), tuning.withWorkspaceLimit(-7));
        for (int searches = 1; searches >= 0; searches--) {
            List<String> tags = new ArrayList<>();
            for (PlanOptions options : settings) {
                restart(options);
                tags.add(tagFor(problem(1).with("x=loose", MS / 2, 0, false)));
                assertThat(plans.statistics().searches()).isEqualTo(searches);
            }
            assertThat(tags).containsExactly("B", "x=loose", "C", "B");
        }
        assertThat(log.warnings).isEmpty();
    }

    @Test
    void anUpgradeKeepsPinsAndTimesTheRestAgain() {
        restart(tuning);
        tagFor(problem(1));
        store.pin(HERE, key(2), "C");
        restart(store, UPGRADED, tuning);
        assertThat(onlySection().machine().differencesFrom(UPGRADED)).containsExactly("lungo 1.0 (here 1.1)");
        assertThat(plans.misses()).containsExactly(key(1));

        assertThat(tagFor(problem(2))).isEqualTo("C");
        assertThat(plans.statistics().searches()).isZero();
        tagFor(problem(1));
        assertThat(plans.statistics().searches()).isOne();
        plans.close();
        assertThat(onlySection().machine()).isEqualTo(UPGRADED);
        assertThat(onlySection().pins()).containsExactly(entry(key(2), "C"));
        assertThat(onlySection().misses()).isEmpty();
    }

    @Test
    void everyValidatorCountsAndIsNamed() {
        Map<String, Machine> others = Map.of(
                "device", new Machine("Other; [CPU]\n\u00ae", 512, 2, "1.0", "7", 25, ""),
                "vector-bits", new Machine("Test CPU", 256, 2, "1.0", "7", 25, ""),
                "threads", WIDER,
                "lungo", UPGRADED,
                "kernels", new Machine("Test CPU", 512, 2, "1.0", "8", 25, ""),
                "java", new Machine("Test CPU", 512, 2, "1.0", "7", 26, ""),
                "driver", new Machine("Test CPU", 512, 2, "1.0", "7", 25, "580.1"));
        others.forEach((validator, other) -> {
            store.clear();
            restart(store, other, tuning);
            tagFor(problem(1));
            restart(frozen);
            assertThat(onlySection().machine()).isEqualTo(other);
            assertThat(other.differencesFrom(HERE)).singleElement().asString().startsWith(validator + " ");
            assertThatThrownBy(() -> tagFor(problem(1))).isInstanceOf(PlanException.class);
        });
    }

    @Test
    void anotherMachinesSectionIsNeitherUsedNorDropped() {
        store.pin(WIDER, key(1), "C");
        restart(tuning);
        assertThat(tagFor(problem(1))).isEqualTo("B");
        plans.close();
        assertThat(store.sections()).extracting(StoreSection::machine).containsExactly(WIDER, HERE);
        store.clear(HERE);
        assertThat(onlySection().pins()).containsExactly(entry(key(1), "C"));
    }

    @Test
    void aPinOverridesAMeasurementUntilItIsRemoved() {
        restart(tuning);
        tagFor(problem(1));
        store.pin(HERE, key(1), "C");
        restart(frozen);
        assertThat(context.getOrTune(problem(1)).origin()).isEqualTo(PlanOrigin.PINNED);
        assertThat(tagFor(problem(1))).isEqualTo("C");
        assertThat(onlySection().plans().getFirst().candidateNanos())
                .containsExactly(entry("A", 3 * MS), entry("B", MS), entry("C", 2 * MS));

        assertThat(store.unpin(HERE, key(1))).isTrue();
        restart(frozen);
        assertThat(tagFor(problem(1))).isEqualTo("B");
    }

    @Test
    void savingDoesNotUndoWhatOthersDidMeanwhile() throws IOException {
        write(HEADER, "plan mul:1 C" + FIELDS);
        restart(tuning);
        store.clear();
        store.pin(HERE, key(3), "A");
        tagFor(problem(2));
        plans.close();
        assertThat(onlySection().plans()).extracting(StoredPlan::key).containsExactly(key(2));
        assertThat(onlySection().pins()).containsOnlyKeys(key(3));
    }

    @Test
    void mergingKeepsWhatIsHereAndAddsTheRest() throws IOException {
        write(HEADER, "plan mul:1 A" + FIELDS, "pin mul:2 A", "miss mul:3");
        Path other = Files.write(
                temp.resolve("other.txt"),
                List.of(
                        HEADER,
                        "plan mul:1 C" + FIELDS,
                        "pin mul:2 C",
                        "plan mul:3 C" + FIELDS,
                        "miss mul:1",
                        "miss mul:4",
                        HEADER.replace("threads=2", "threads=8"),
                        "pin mul:1 B"));
        assertThat(store.merge(other)).isEqualTo(2);
        assertThat(store.merge(file)).isZero();
        assertThat(store.sections()).hasSize(2);
        restart(frozen);
        assertThat(Stream.of(1, 2, 3).map(shape -> tagFor(problem(shape)))).containsExactly("A", "A", "C");
        assertThat(plans.misses()).containsExactly(key(4));
    }

    @Test
    void currentTimingsCanBeMergedIntoAnOutdatedStore() throws IOException {
        write(HEADER, "plan mul:1 A" + FIELDS, "pin mul:2 A");
        store.merge(Files.write(
                temp.resolve("other.txt"),
                List.of(HEADER.replace("1.0", "1.1"), "plan mul:1 C" + FIELDS, "pin mul:2 C")));
        restart(store, UPGRADED, frozen);
        assertThat(Stream.of(1, 2).map(shape -> tagFor(problem(shape)))).containsExactly("C", "A");
    }

    @Test
    void mergingSomethingElseIsRefused() throws IOException {
        Path notes = Files.writeString(temp.resolve("notes.txt"), "buy milk\n");
        for (Path other : List.of(notes, temp, temp.resolve("missing.txt"))) {
            assertThatThrownBy(() -> store.merge(other))
                    .isInstanceOf(PlanException.class)
                    .hasMessageContaining(other.toString());
        }
        assertThat(file).doesNotExist();
    }

    @Test
    void savingKeepsALinkAndThePermissions() throws IOException {
        Path link = Files.createSymbolicLink(temp.resolve("link.txt"), file);
        PlanStore.at(link).pin(HERE, key(1), "A");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw----"));
        PlanStore.at(link).pin(HERE, key(2), "A");
        assertThat(link).isSymbolicLink();
        assertThat(onlySection().pins()).hasSize(2);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-rw----");
    }

    private static long saverThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("lungo-plan-saver"))
                .count();
    }
}
