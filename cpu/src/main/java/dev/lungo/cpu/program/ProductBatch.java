package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.Product;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Several products as one parallel loop. It is filled anew for each run, without allocating. */
final class ProductBatch implements WorkerPool.Loop {
    private static final class Entry {
        @Nullable
        Product product;

        int tokens;
        long input;
        long initial;
        long initialStrideBytes;
        long output;
    }

    private final Entry[] entries;
    private final int[] firstTasks;
    private final long scratchBytes;
    private int count;
    private long scratch;

    /** @param scratchBytes for each lane */
    ProductBatch(int capacity, long scratchBytes) {
        this.scratchBytes = scratchBytes;
        entries = Stream.generate(Entry::new).limit(capacity).toArray(Entry[]::new);
        firstTasks = new int[capacity + 1];
    }

    void clear() {
        count = 0;
    }

    /** The arguments are those of {@link Product#run}. */
    void add(PlannedProduct planned, int tokens, long input, long initial, long initialStrideBytes, long output) {
        Entry entry = entries[count];
        entry.product = planned.choose(tokens);
        entry.tokens = tokens;
        entry.input = input;
        entry.initial = initial;
        entry.initialStrideBytes = initialStrideBytes;
        entry.output = output;
        firstTasks[count + 1] = firstTasks[count] + entry.product.tasks(tokens);
        count++;
    }

    void run(RunContext context, long scratch) {
        this.scratch = scratch;
        context.parallelFor(firstTasks[count], this);
    }

    @Override
    public void run(int task, int lane) {
        int found = Arrays.binarySearch(firstTasks, 0, count, task);
        int index = found >= 0 ? found : -found - 2;
        Entry entry = entries[index];
        requireNonNull(entry.product)
                .run(
                        task - firstTasks[index],
                        entry.tokens,
                        entry.input,
                        entry.initial,
                        entry.initialStrideBytes,
                        entry.output,
                        scratch + lane * scratchBytes);
    }
}
