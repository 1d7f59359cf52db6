package dev.lungo.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunHandle;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.IZ_Result;

/** The executor's counters, of unmet dependencies, live work and loop chunks. An outcome that is not listed fails. */
public final class ExecutorRaces {
    private ExecutorRaces() {}

    @JCStressTest
    @Outcome(id = "3, true", expect = ACCEPTABLE, desc = "The join ran once, and saw both writes.")
    @State
    public static class TwoPredecessorsEndAtOnce {
        private final Diamond memory = new Diamond();
        private final Completion left = Completion.pending();
        private final Completion right = Completion.pending();
        private final RunHandle run =
                Diamond.executor(_ -> left, _ -> right).start(memory.buffers, RunOptions.defaults());

        @Actor
        public void endLeft() {
            memory.write(Diamond.LEFT, 1);
            left.complete();
        }

        @Actor
        public void endRight() {
            memory.write(Diamond.RIGHT, 2);
            right.complete();
        }

        @Arbiter
        public void judge(IZ_Result result) {
            result.r1 = memory.sum();
            result.r2 = run.isDone();
        }
    }

    @JCStressTest
    @Outcome(id = "3, true", expect = ACCEPTABLE, desc = "One of the two threads carried the run on.")
    @State
    public static class AThunkEndsWhileItIsBeingSuspended {
        private final Diamond memory = new Diamond();
        private final Completion left = Completion.pending();
        private final ThunkExecutor executor = Diamond.executor(_ -> left, run -> Diamond.add(run, Diamond.RIGHT, 2));
        private @Nullable RunHandle run;

        @Actor
        public void start() {
            run = executor.start(memory.buffers, RunOptions.defaults());
        }

        @Actor
        public void endLeft() {
            memory.write(Diamond.LEFT, 1);
            left.complete();
        }

        @Arbiter
        public void judge(IZ_Result result) {
            result.r1 = memory.sum();
            result.r2 = run != null && run.isDone();
        }
    }

    @JCStressTest
    @Outcome(id = "2, 0, 1", expect = ACCEPTABLE, desc = "Too late to cancel.")
    @Outcome(
            id = {"0, 1, 1", "2, 1, 1"},
            expect = ACCEPTABLE,
            desc = "Cancelled, before the join or after it.")
    @State
    public static class ARunIsCancelledAsItEnds {
        private final Diamond memory = new Diamond();
        private final Completion left = Completion.pending();
        private final AtomicInteger failures = new AtomicInteger();
        private final AtomicInteger endings = new AtomicInteger();
        private final RunHandle run = Diamond.executor(_ -> left, context -> Diamond.add(context, Diamond.RIGHT, 2))
                .start(memory.buffers, RunOptions.defaults());
        private boolean cancelled;

        public ARunIsCancelledAsItEnds() {
            run.whenDone(failure -> {
                failures.addAndGet(failure == null ? 0 : 1);
                endings.incrementAndGet();
            });
        }

        @Actor
        public void endLeft() {
            left.complete();
        }

        @Actor
        public void cancel() {
            cancelled = run.cancel();
        }

        @Arbiter
        public void judge(III_Result result) {
            result.r1 = memory.sum();
            result.r2 = cancelled == (failures.get() == 1) ? failures.get() : -1;
            result.r3 = endings.get();
        }
    }

    @JCStressTest
    @Outcome(id = "3, 3", expect = ACCEPTABLE, desc = "Each run had counters of its own, all wound up.")
    @State
    public static class RunsOfOneExecutorOverlap {
        private static final ThunkExecutor SHARED =
                Diamond.executor(run -> Diamond.add(run, Diamond.LEFT, 1), run -> Diamond.add(run, Diamond.RIGHT, 2));

        @Actor
        public void first(II_Result result) {
            result.r1 = run();
        }

        @Actor
        public void second(II_Result result) {
            result.r2 = run();
        }

        private static int run() {
            Diamond memory = new Diamond();
            SHARED.run(memory.buffers, RunOptions.defaults());
            return memory.sum();
        }
    }

    @JCStressTest
    @Outcome(id = "1111, 1111", expect = ACCEPTABLE, desc = "Each chunk ran once, and its caller saw that.")
    @State
    public static class LoopsOfOnePoolOverlap {
        private static final WorkerPool SHARED = new WorkerPool(2);

        @Actor
        public void first(II_Result result) {
            result.r1 = loop();
        }

        @Actor
        public void second(II_Result result) {
            result.r2 = loop();
        }

        private static int loop() {
            int[] runs = new int[4];
            SHARED.parallelFor(runs.length, (chunk, _) -> runs[chunk]++);
            return 1000 * runs[0] + 100 * runs[1] + 10 * runs[2] + runs[3];
        }
    }
}
