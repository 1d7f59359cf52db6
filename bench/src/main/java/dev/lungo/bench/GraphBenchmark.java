package dev.lungo.bench;

import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.Resource;
import dev.lungo.runtime.executor.ResourceUse;
import dev.lungo.runtime.executor.RunOptions;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.executor.ThunkExecutor;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Building and running lists of random additions. Times are for the whole list. */
@SuppressWarnings("NullAway.Init")
public class GraphBenchmark extends Suite {
    @Param({"1", "2", "4", "8", "16", "32", "64", "128", "256", "512"})
    public int thunks;

    private final Buffers buffers = AddThunk.arrays();
    private List<Thunk> list;
    private ThunkExecutor chain;
    private ThunkExecutor graph;

    @State(Scope.Benchmark)
    public static class AllCores {
        final WorkerPool pool = new WorkerPool(WorkerPool.defaultThreads());
        final RunOptions options = RunOptions.builder().pool(pool).build();

        @TearDown
        public void close() {
            pool.close();
        }
    }

    @Setup
    public void build() {
        list = AddThunk.random(thunks, List.of());
        graph = ThunkExecutor.of(list, CONCURRENT);
        chain = ThunkExecutor.of(
                AddThunk.random(thunks, List.of(ResourceUse.write(Resource.token("order")))), CONCURRENT);
    }

    @Benchmark
    public ThunkExecutor construction() {
        return ThunkExecutor.of(list, CONCURRENT);
    }

    @Benchmark
    public void chain() {
        chain.run(buffers, RunOptions.defaults());
    }

    @Benchmark
    public void graphWithoutRunner() {
        graph.run(buffers, RunOptions.defaults());
    }

    @Benchmark
    public void graphOnAllCores(AllCores cores) {
        graph.run(buffers, cores.options);
    }
}
