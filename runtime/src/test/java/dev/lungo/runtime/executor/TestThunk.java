package dev.lungo.runtime.executor;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** A thunk put together step by step, and the few things that most tests need around it. */
final class TestThunk implements Thunk {
    /** Options that keep any list but a chain out of sequential mode. */
    static final ExecutorOptions CONCURRENT = ExecutorOptions.builder()
            .splitting(ExecutorOptions.Splitting.COUNT)
            .smallBufferBytes(0)
            .shortListThunks(0)
            .build();

    static final long HEAVY_NANOS = 1_000_000;

    private final String name;
    private final List<BufferUse> buffers = new ArrayList<>();
    private final List<ResourceUse> resources = new ArrayList<>();
    private Function<RunContext, Completion> action = _ -> Completion.done();
    private long cost = UNKNOWN_COST;
    private boolean mayBlock;
    private boolean foreign;

    private TestThunk(String name) {
        this.name = name;
    }

    static TestThunk thunk(String name) {
        return new TestThunk(name);
    }

    /** One zeroed allocation of 4 KiB. */
    static Buffers page() {
        return Buffers.of(List.of(Arena.ofAuto().allocate(4096, 64)));
    }

    /** Counts down and waits for the others, so it fails unless all parties overlap. */
    static void meet(CountDownLatch parties) {
        parties.countDown();
        await(parties);
    }

    static void await(CountDownLatch latch) {
        try {
            if (!latch.await(60, TimeUnit.SECONDS)) {
                throw new AssertionError("The latch was never opened.");
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Reads the numbered eight-byte cells of allocation 0. */
    TestThunk reads(int... cells) {
        for (int cell : cells) {
            buffers.add(BufferUse.read(0, 8L * cell, 8));
        }
        return this;
    }

    TestThunk writes(int... cells) {
        for (int cell : cells) {
            buffers.add(BufferUse.write(0, 8L * cell, 8));
        }
        return this;
    }

    TestThunk uses(BufferUse... uses) {
        buffers.addAll(List.of(uses));
        return this;
    }

    TestThunk uses(ResourceUse use) {
        resources.add(use);
        return this;
    }

    TestThunk writes(Resource resource) {
        return uses(ResourceUse.write(resource));
    }

    TestThunk costs(long nanos) {
        cost = nanos;
        return this;
    }

    TestThunk blocking() {
        mayBlock = true;
        return this;
    }

    TestThunk foreign() {
        foreign = true;
        return this;
    }

    TestThunk does(Consumer<RunContext> work) {
        return starts(context -> {
            work.accept(context);
            return Completion.done();
        });
    }

    TestThunk starts(Function<RunContext, Completion> work) {
        action = work;
        return this;
    }

    TestThunk returns(Completion completion) {
        return starts(_ -> completion);
    }

    /** Adds its name to the log before the action set so far. */
    TestThunk logsTo(List<String> log) {
        Function<RunContext, Completion> work = action;
        return starts(context -> {
            log.add(name);
            return work.apply(context);
        });
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String kind() {
        return "test";
    }

    @Override
    public List<BufferUse> bufferUses() {
        return buffers;
    }

    @Override
    public List<ResourceUse> resourceUses() {
        return resources;
    }

    @Override
    public long costNanos() {
        return cost;
    }

    @Override
    public boolean mayBlock() {
        return mayBlock;
    }

    @Override
    public boolean completesOnForeignThread() {
        return foreign;
    }

    @Override
    public Completion execute(RunContext context) {
        return action.apply(context);
    }
}
