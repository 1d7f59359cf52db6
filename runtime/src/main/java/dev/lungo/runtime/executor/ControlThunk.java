package dev.lungo.runtime.executor;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A thunk that runs other lists. The executor that holds it compiles those lists with its own options. */
final class ControlThunk implements Thunk {
    static final int END = -1;

    /** Chooses which list runs next. */
    interface Flow {
        /** Returns a list's position, or {@link #END}. */
        int nextList(long listsRun, RunContext context);
    }

    private final String name;
    private final String kind;
    private final List<List<Thunk>> lists;
    private final boolean loops;
    private final Flow flow;
    private final List<BufferUse> bufferUses;
    private final List<ResourceUse> resourceUses;
    private final long costNanos;
    private final boolean mayBlock;
    private volatile @Nullable ThunkExecutor standalone;

    /** @param passes how often the lists are expected to run if they loop, or 0 if just one of them runs once */
    ControlThunk(
            String name, String kind, List<List<Thunk>> lists, @Nullable BufferUse selector, long passes, Flow flow) {
        this.name = Objects.requireNonNull(name, "name");
        this.kind = kind;
        this.lists = lists;
        this.loops = passes > 0;
        this.flow = flow;
        Set<BufferUse> buffers = new LinkedHashSet<>();
        Set<ResourceUse> resources = new LinkedHashSet<>();
        boolean blocks = false;
        boolean anyEstimate = false;
        long cost = 0;
        for (List<Thunk> list : lists) {
            long listCost = 0;
            for (Thunk thunk : list) {
                buffers.addAll(thunk.bufferUses());
                resources.addAll(thunk.resourceUses());
                blocks |= thunk.mayBlock();
                anyEstimate |= thunk.costNanos() >= 0;
                listCost += Program.costOf(thunk);
            }
            cost = loops ? cost + listCost : Math.max(cost, listCost);
        }
        if (selector != null) {
            buffers.add(BufferUse.read(selector.allocation(), selector.offset(), selector.length()));
        }
        bufferUses = List.copyOf(buffers);
        resourceUses = List.copyOf(resources);
        mayBlock = blocks;
        costNanos = anyEstimate ? (long) ((double) cost * (double) Math.max(1, passes)) : UNKNOWN_COST;
    }

    Program[] compile(ExecutorOptions outer) {
        ExecutorOptions inner = outer.forNestedList(loops);
        Program[] programs = new Program[lists.size()];
        for (int i = 0; i < programs.length; i++) {
            programs[i] = new Program(lists.get(i), inner);
        }
        return programs;
    }

    int nextList(long listsRun, RunContext context) {
        return flow.nextList(listsRun, context);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String kind() {
        return kind;
    }

    @Override
    public List<BufferUse> bufferUses() {
        return bufferUses;
    }

    @Override
    public List<ResourceUse> resourceUses() {
        return resourceUses;
    }

    @Override
    public long costNanos() {
        return costNanos;
    }

    @Override
    public boolean mayBlock() {
        return mayBlock;
    }

    /** Reached only when another thunk wraps this one; a frame uses an {@link Activation}. */
    @Override
    public Completion execute(RunContext context) {
        ThunkExecutor executor = standalone;
        if (executor == null) {
            executor = ThunkExecutor.of(List.of(this));
            standalone = executor;
        }
        return executor.execute(context);
    }
}
