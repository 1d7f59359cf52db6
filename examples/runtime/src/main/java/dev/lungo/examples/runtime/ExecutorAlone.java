package dev.lungo.examples.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.WorkerPool;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.LongStream;

/** Counts primes in two halves that may overlap, and adds them up. The order follows from the declared ranges alone. */
public final class ExecutorAlone {
    private record CountPrimes(long from, long to, BufferUse count) implements Thunk {
        @Override
        public String name() {
            return "primes from " + from;
        }

        @Override
        public String kind() {
            return "count";
        }

        @Override
        public List<BufferUse> bufferUses() {
            return List.of(count);
        }

        /** The executor hands work to another thread only if that pays. */
        @Override
        public long costNanos() {
            return 200 * (to - from);
        }

        @Override
        public Completion execute(RunContext context) {
            context.memory(count)
                    .set(
                            JAVA_LONG,
                            0,
                            LongStream.range(from, to)
                                    .filter(ExecutorAlone::isPrime)
                                    .count());
            return Completion.done();
        }
    }

    private record Add(BufferUse terms, BufferUse sum) implements Thunk {
        @Override
        public String name() {
            return "add";
        }

        @Override
        public String kind() {
            return "reduce";
        }

        @Override
        public List<BufferUse> bufferUses() {
            return List.of(terms, sum);
        }

        @Override
        public Completion execute(RunContext context) {
            context.memory(sum)
                    .set(
                            JAVA_LONG,
                            0,
                            LongStream.of(context.memory(terms).toArray(JAVA_LONG))
                                    .sum());
            return Completion.done();
        }
    }

    private ExecutorAlone() {}

    public static void main(String[] arguments) {
        BufferUse total = BufferUse.write(0, 16, 8);
        ThunkExecutor executor = ThunkExecutor.of(List.of(
                new CountPrimes(2, 50_000, BufferUse.write(0, 0, 8)),
                new CountPrimes(50_000, 100_000, BufferUse.write(0, 8, 8)),
                new Add(BufferUse.read(0, 0, 16), total)));
        System.out.println(executor.dump());

        try (Arena arena = Arena.ofShared();
                WorkerPool pool = new WorkerPool(WorkerPool.defaultThreads())) {
            Buffers buffers = Buffers.of(List.of(arena.allocate(JAVA_LONG, 3)));
            executor.run(buffers, RunOptions.builder().pool(pool).build());
            System.out.println(buffers.allocation(0).get(JAVA_LONG, total.offset()) + " primes below 100,000");
        }
    }

    private static boolean isPrime(long number) {
        return LongStream.rangeClosed(2, (long) Math.sqrt((double) number)).noneMatch(divisor -> number % divisor == 0);
    }
}
