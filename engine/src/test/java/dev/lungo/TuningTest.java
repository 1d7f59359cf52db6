package dev.lungo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.engine.Diagnostics;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Tuning;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.StoreSection;
import dev.lungo.runtime.plans.StoredPlan;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Logits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TuningTest {
    private static final String MODEL = "models/mixed-types/model.gguf";
    private static final Duration LONG_ENOUGH = Duration.ofMinutes(5);
    private static final int[] TOKENS =
            new SplittableRandom(1).ints(300, 0, 300).toArray();

    @TempDir
    Path folder;

    /** Steps of 64, 64, 64, 64 and 44 tokens. */
    private LoadedModel load(String mode) {
        return Fixtures.load(
                MODEL,
                LoadOptions.builder().stepTokens(64).threads(2).plans(mode).planStore(store()),
                Diagnostics.NONE);
    }

    private Path store() {
        return folder.resolve("plans.txt");
    }

    private static boolean tuneMisses(LoadedModel model) {
        return Tuning.run(model, LONG_ENOUGH, TuningScope.MISSED, (_, _, _, _) -> {});
    }

    @Test
    void tuningChangesNoBitAndASecondStartSearchesNothing() {
        long[] before;
        try (LoadedModel model = load("heuristic")) {
            before = Logits.checksums(model, TOKENS);
            assertThat(model.program().plans().statistics().searches()).isZero();
            assertThat(tuneMisses(model)).isTrue();
            assertThat(model.program().plans().statistics().searches()).isPositive();
            assertThat(Logits.checksums(model, TOKENS)).isEqualTo(before);
        }
        for (String mode : List.of("tune", "frozen")) {
            try (LoadedModel model = load(mode)) {
                assertThat(Logits.checksums(model, TOKENS)).isEqualTo(before);
                assertThat(model.program().plans().statistics().searches()).isZero();
                assertThat(model.program().plans().statistics().misses()).isZero();
            }
        }
    }

    @Test
    void everyCandidatePassesItsCheckAndGivesTheSameLogits() {
        long[] expected;
        // A search leaves a candidate with other bits out, and only its warning tells.
        List<String> warnings = new CopyOnWriteArrayList<>();
        java.util.logging.Logger log = java.util.logging.Logger.getLogger("dev.lungo.runtime.plans");
        log.setFilter(line -> warnings.add(line.getMessage()));
        try (LoadedModel model = load("tune")) {
            expected = Logits.checksums(model, TOKENS);
        } finally {
            log.setFilter(null);
        }
        assertThat(warnings).isEmpty();
        PlanStore store = PlanStore.at(store());
        StoreSection section = store.sections().getFirst();
        assertThat(section.plans()).anyMatch(plan -> plan.key().family().startsWith("attention"));
        assertThat(section.plans()).allMatch(plan -> plan.candidateNanos().size() >= 4);
        for (int choice = 0; choice < 9; choice++) {
            for (StoredPlan plan : section.plans()) {
                List<String> tags = List.copyOf(plan.candidateNanos().keySet());
                store.pin(section.machine(), plan.key(), tags.get(choice % tags.size()));
            }
            try (LoadedModel model = load("frozen")) {
                assertThat(Logits.checksums(model, TOKENS))
                        .as("candidate %d", choice)
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aFrozenModelNamesTheKeyThatItLacks() {
        try (LoadedModel model = load("frozen")) {
            assertThatThrownBy(() -> Logits.checksums(model, TOKENS))
                    .isInstanceOf(LungoException.class)
                    .hasMessageContaining("product.");
        }
    }

    @Test
    void afterTuningEverythingAFrozenModelServesAnyRequest() {
        LoadOptions.Builder small =
                LoadOptions.builder().stepTokens(4).context(64).threads(2).planStore(store());
        String llama = "models/llama-tied/model.gguf";
        int[] tokens = Arrays.copyOf(TOKENS, 47);
        long[] expected;
        try (LoadedModel model = Fixtures.load(llama, small, Diagnostics.NONE)) {
            expected = Logits.checksums(model, tokens);
            assertThat(Tuning.run(model, LONG_ENOUGH, TuningScope.ALL, (_, _, _, _) -> {}))
                    .isTrue();
            assertThat(model.program().plans().misses()).isEmpty();
        }
        try (LoadedModel model = Fixtures.load(llama, small.plans("frozen"), Diagnostics.NONE)) {
            assertThat(Logits.checksumsInACrowd(model, tokens)).isEqualTo(expected);
        }
    }

    @Test
    void aRequestOrClosingEndsIdleWork() throws InterruptedException {
        CompletableFuture<Optional<String>> work;
        try (LoadedModel model = load("heuristic")) {
            work = startEndlessIdleWork(model);
            assertThat(Logits.checksums(model, TOKENS)).doesNotContain(0);
            assertThat(work.join()).contains("interrupted");
            work = startEndlessIdleWork(model);
        }
        assertThat(work.join()).contains("interrupted");
    }

    @Test
    void idleWorkThatNeverGetsItsTurnIsGivenUp() throws InterruptedException {
        try (LoadedModel model = load("heuristic")) {
            CompletableFuture<Optional<String>> _ = startEndlessIdleWork(model);
            assertThat(model.engine().whenIdle(() -> "ran", 1_000_000)).isEmpty();
        }
    }

    private static CompletableFuture<Optional<String>> startEndlessIdleWork(LoadedModel model)
            throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Supplier<String> endless = () -> {
            started.countDown();
            try {
                new CountDownLatch(1).await();
                return "ended";
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return "interrupted";
            }
        };
        CompletableFuture<Optional<String>> outcome = CompletableFuture.supplyAsync(
                () -> model.engine().whenIdle(endless, Long.MAX_VALUE), Thread.ofVirtual()::start);
        started.await();
        return outcome;
    }

    @Test
    void aDamagedStoreDoesNotStopAModel() throws IOException {
        Files.write(store(), new byte[] {0, -1, 'x', '\n', 7});
        try (LoadedModel model = load("heuristic")) {
            assertThat(Logits.checksums(model, TOKENS)).doesNotContain(0);
        }
    }

    @Test
    void aStoreOfANewerFormatDoesNotFailTuning() throws IOException {
        Files.writeString(store(), "lungo-plans 2");
        try (Model model = Lungo.load(
                Fixtures.path(MODEL), LoadOptions.builder().planStore(store()).build())) {
            model.logProbabilities(TOKENS);
            assertThat(model.tune(Duration.ZERO)).isFalse();
        }
        assertThat(store()).hasContent("lungo-plans 2");
    }

    @Test
    void tuningStopsAtItsBudgetAndAClosedModelRefusesIt() {
        Model model = Lungo.load(
                Fixtures.path(MODEL), LoadOptions.builder().planStore(store()).build());
        try (model) {
            assertThat(model.tune(Duration.ZERO)).isFalse();
        }
        assertThatThrownBy(() -> model.tune(LONG_ENOUGH)).isInstanceOf(IllegalStateException.class);
    }
}
