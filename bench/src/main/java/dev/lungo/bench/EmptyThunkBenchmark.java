package dev.lungo.bench;

import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.Thunks;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** What the executor itself costs. Times are for one thunk. */
public class EmptyThunkBenchmark extends Suite {
    private static final int THUNKS = 512;

    private final Buffers buffers = Buffers.of(List.of(Arena.ofAuto().allocate(THUNKS)));
    private final ThunkExecutor chain = ThunkExecutor.of(chains(THUNKS, 1), CONCURRENT);
    private final ThunkExecutor fourChains = ThunkExecutor.of(chains(THUNKS, 4), CONCURRENT);
    private final ThunkExecutor independent = ThunkExecutor.of(chains(THUNKS, THUNKS), CONCURRENT);
    private final ThunkExecutor loop = ThunkExecutor.of(List.of(Thunks.repeat("loop", THUNKS / 4, chains(4, 1))));

    @Benchmark
    @OperationsPerInvocation(THUNKS)
    public void chain() {
        chain.run(buffers, RunOptions.defaults());
    }

    @Benchmark
    @OperationsPerInvocation(THUNKS)
    public void fourChains() {
        fourChains.run(buffers, RunOptions.defaults());
    }

    @Benchmark
    @OperationsPerInvocation(THUNKS)
    public void independent() {
        independent.run(buffers, RunOptions.defaults());
    }

    @Benchmark
    @OperationsPerInvocation(THUNKS)
    public void loopOfFour() {
        loop.run(buffers, RunOptions.defaults());
    }

    /** Three classes of thunk keep the JIT from inlining the call, as it cannot in a real program. */
    private static List<Thunk> chains(int thunks, int chains) {
        List<Thunk> list = new ArrayList<>();
        for (int i = 0; i < thunks; i++) {
            BufferUse use = BufferUse.write(0, i % chains, 1);
            list.add(
                    switch (i % 3) {
                        case 0 ->
                            new Empty(use) {
                                @Override
                                public Completion execute(RunContext context) {
                                    return Completion.done();
                                }
                            };
                        case 1 ->
                            new Empty(use) {
                                @Override
                                public Completion execute(RunContext context) {
                                    return Completion.done();
                                }
                            };
                        default ->
                            new Empty(use) {
                                @Override
                                public Completion execute(RunContext context) {
                                    return Completion.done();
                                }
                            };
                    });
        }
        return list;
    }

    private abstract static class Empty implements Thunk {
        private final BufferUse use;

        Empty(BufferUse use) {
            this.use = use;
        }

        @Override
        public String name() {
            return "empty";
        }

        @Override
        public String kind() {
            return "empty";
        }

        @Override
        public List<BufferUse> bufferUses() {
            return List.of(use);
        }
    }
}
