package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ConcurrencyTest extends PlansFixture {
    @Test
    void concurrentMissesCauseOneSearchAndDoNotWaitForIt() throws Exception {
        start(tuning);
        FakeProblem problem = problem(1);
        CompletableFuture<Void> searching = new CompletableFuture<>();
        CompletableFuture<Void> proceed = new CompletableFuture<>();
        problem.whenTrialOpens = () -> {
            searching.complete(null);
            proceed.join();
        };
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<String> searcher = threads.submit(() -> tagFor(problem));
            try {
                searching.get();
                for (int i = 0; i < 20; i++) {
                    assertThat(threads.submit(() -> tagFor(problem)).get()).isEqualTo("A");
                }
                assertThat(tagFor(problem(2))).isEqualTo("A");
                assertThat(cache.tune(problem(3), Duration.ofMillis(1))).isEqualTo(TuneOutcome.OUT_OF_TIME);
            } finally {
                proceed.complete(null);
            }
            assertThat(searcher.get()).isEqualTo("B");
        }
        assertThat(tagFor(problem)).isEqualTo("B");
        assertThat(cache.statistics()).isEqualTo(new Counts(1, 1, 22, 1, 0));
        assertThat(tagFor(problem(2))).isEqualTo("B");
    }

    @Test
    void hitsAndStatisticsNeedNoneOfTheLocks() throws Exception {
        start(heuristic);
        FakeProblem problem = problem(1);
        Slot slot = context.getOrTune(problem).choice.slot;
        List<Object> monitors = List.of(plans, plans.slots, plans.ledger, plans.window, cache, context, slot);
        try (ExecutorService other = Executors.newSingleThreadExecutor()) {
            for (Object monitor : monitors) {
                synchronized (monitor) {
                    Future<String> hit = other.submit(
                            () -> tagFor(problem) + plans.statistics().size());
                    assertThat(hit.get(30, TimeUnit.SECONDS)).isEqualTo("A1");
                }
            }
        }
    }

    @Test
    void aWinnerSupersedesAKeyThatWasEvictedDuringItsSearch() {
        start(heuristic.withCapacity(1));
        FakeProblem problem = problem(1);
        problem.whenTrialOpens = () -> {
            tagFor(problem(2));
            tagFor(problem(1));
        };
        cache.tune(problem, AMPLE);
        assertThat(tagFor(problem)).isEqualTo("B");
    }

    @Test
    void lookupsAlwaysGetAUsablePlanAmidCleansEvictionsAndSearches() throws Exception {
        start(tuning.withCapacity(4).withSaturation(2).withTotalBudget(Duration.ofDays(1)));
        List<Future<?>> workers = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            for (int seed = 0; seed < 4; seed++) {
                Random random = new Random(seed);
                workers.add(threads.submit(() -> {
                    for (int i = 0; i < 3000; i++) {
                        int shape = random.nextInt(6);
                        FakeProblem problem =
                                empty(shape).with("A" + shape, 9 * MS).with("B" + shape, 5 * MS);
                        switch (random.nextInt(50)) {
                            case 0 -> cache.clean();
                            case 1 -> cache.tune(problem, AMPLE);
                            case 2 -> cache.adopt(problem, "A" + shape);
                            default -> {
                                HeldPlan<FakeProblem.Kernel> held = context.getOrTune(problem);
                                assertThat(held.plan().tag)
                                        .isEqualTo(held.tag())
                                        .endsWith("" + shape);
                            }
                        }
                    }
                }));
            }
            for (Future<?> worker : workers) {
                worker.get();
            }
        }
        assertThat(plans.statistics().size()).isLessThanOrEqualTo(4);
        assertThat(log.warnings).isEmpty();
    }
}
