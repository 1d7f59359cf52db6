package dev.lungo.examples.runtime;

import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.HeldPlan;
import dev.lungo.runtime.plans.Machine;
import dev.lungo.runtime.plans.PlanCache;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.Plans;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Finds the faster of two sorts for a size of array. A second run reads the choice from the file and does not search. */
public final class PlanCacheAlone {
    private record Sorting(int[] numbers) implements Problem<Consumer<int[]>> {
        @Override
        public PlanKey key() {
            return PlanKey.of("sort", PlanKey.bucket(numbers.length));
        }

        /** The first is used until a search has been made. */
        @Override
        public List<Candidate<Consumer<int[]>>> candidates() {
            return List.of(
                    new Candidate<>("insertion", 0, true, () -> PlanCacheAlone::insertionSort),
                    new Candidate<>("library", 0, true, () -> Arrays::sort));
        }

        @Override
        public Trial<Consumer<int[]>> openTrial() {
            int[] expected = Arrays.stream(numbers).sorted().toArray();
            return new Trial<>() {
                @Override
                public void run(Consumer<int[]> sort) {
                    sort.accept(numbers.clone());
                }

                @Override
                public boolean check(Consumer<int[]> sort) {
                    int[] copy = numbers.clone();
                    sort.accept(copy);
                    return Arrays.equals(copy, expected);
                }
            };
        }
    }

    private PlanCacheAlone() {}

    public static void main(String[] arguments) {
        PlanStore store = PlanStore.at(Path.of(arguments.length > 0 ? arguments[0] : "sort-plans.txt"));
        Machine machine = Machine.cpu(System.getProperty("os.arch"), 0, 1, "1.0", "1");
        Sorting problem = new Sorting(new Random(1).ints(8_000).toArray());

        try (Plans plans = Plans.open(store, machine, PlanOptions.defaults())) {
            PlanCache<Consumer<int[]>> cache = plans.newCache("sort");
            System.out.println("Search: " + cache.tune(problem, Duration.ofMinutes(1)));
            HeldPlan<Consumer<int[]>> held = cache.newContext().getOrTune(problem);
            held.plan().accept(problem.numbers());
            System.out.println("Sorted by: " + held.tag());
        }
    }

    private static void insertionSort(int[] numbers) {
        for (int i = 1; i < numbers.length; i++) {
            int next = numbers[i];
            int place = i;
            for (; place > 0 && numbers[place - 1] > next; place--) {
                numbers[place] = numbers[place - 1];
            }
            numbers[place] = next;
        }
    }
}
