package dev.lungo.runtime.executor;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a list of thunks as a dataflow graph: whatever may overlap does, and the result equals running the list in
 * order. Build it once and run it often; runs may overlap.
 */
public final class ThunkExecutor {
    private final Program program;
    private final Footprint footprint;
    private final List<Resource> communicators;
    private final Spares<RunWait> spareRuns = new Spares<>();
    private final Spares<Frame> spareFrames = new Spares<>();

    private ThunkExecutor(List<Thunk> thunks, ExecutorOptions options) {
        program = new Program(thunks, options);
        footprint = new Footprint(thunks, options.checking());
        communicators = thunks.stream()
                .flatMap(thunk -> thunk.resourceUses().stream())
                .map(ResourceUse::resource)
                .filter(resource -> resource.kind() == Resource.Kind.COMMUNICATOR)
                .distinct()
                .toList();
        if (!options.nested()) {
            Log.LOGGER.log(System.Logger.Level.DEBUG, this::dump);
        }
    }

    public static ThunkExecutor of(List<? extends Thunk> thunks) {
        return of(thunks, ExecutorOptions.defaults());
    }

    public static ThunkExecutor of(List<? extends Thunk> thunks, ExecutorOptions options) {
        return new ThunkExecutor(List.copyOf(thunks), options);
    }

    /**
     * Runs every thunk, taking part on this thread, and returns when none is in flight. Allocates nothing in the
     * steady state. An interrupt does not end the run and stays set.
     *
     * @throws RunException if a thunk failed or the deadline passed
     * @throws IllegalArgumentException if a declared use does not fit the buffers
     */
    public void run(Buffers buffers, RunOptions options) {
        buffers.admit(footprint);
        RunWait wait = spareRun();
        Run run = wait.run();
        run.open(buffers, options, wait.outcome().reset());
        run.launchHere();
        wait.await(run.id(), options);
        Throwable failure = wait.outcome().failure();
        spareRuns.add(wait);
        if (failure != null) {
            throw Completion.unchecked(failure);
        }
    }

    /**
     * Starts a run on the runner. Without one, this thread runs it until it ends or must wait for a pending thunk.
     *
     * @throws IllegalArgumentException if a declared use does not fit the buffers
     */
    public RunHandle start(Buffers buffers, RunOptions options) {
        buffers.admit(footprint);
        RunWait spare = spareRun();
        Run run = spare.run();
        Completion outcome = Completion.pending();
        outcome.whenDone(_ -> spareRuns.add(spare));
        run.open(buffers, options, outcome);
        RunHandle handle = new RunHandle(run, options, outcome);
        run.launchOnRunner();
        return handle;
    }

    /**
     * Runs this list inside a thunk of another run, sharing that run's buffers, threads and fate. The outer thunk must
     * declare {@link #bufferUses()} and {@link #resourceUses()}. {@link Thunks} has the usual such thunks ready made.
     */
    public Completion execute(RunContext context) {
        Run run = context.run();
        boolean onePlainThunk = program.size() == 1 && !(program.actions[0] instanceof ControlThunk);
        if (onePlainThunk && !program.foreign[0] && run.options().listener() == null && !run.aborted()) {
            return program.actions[0].execute(context);
        }
        Frame spare = spareFrames.poll();
        Frame frame = spare != null ? spare : program.newFrame();
        Completion pass = frame.start(context);
        if (pass == Completion.done()) {
            spareFrames.add(frame);
            RunException failure = run.failure();
            return failure == null ? pass : Completion.failed(failure);
        }
        // The frame's own completion is reused, so the caller, who may keep it, gets another.
        Completion outcome = Completion.pending();
        pass.whenDone(_ -> {
            spareFrames.add(frame);
            outcome.end(run.failure());
        });
        return outcome;
    }

    public List<Thunk> thunks() {
        return program.thunks;
    }

    /** The places in {@link #thunks()} of those that one must follow, ascending, without any that the others imply. */
    public List<Integer> predecessors(int thunk) {
        return Arrays.stream(program.graph.predecessors[thunk])
                .mapToObj(Graph::node)
                .toList();
    }

    /** Every distinct buffer use of the thunks. */
    public List<BufferUse> bufferUses() {
        return thunks().stream()
                .flatMap(thunk -> thunk.bufferUses().stream())
                .distinct()
                .toList();
    }

    /** Every distinct resource use of the thunks. */
    public List<ResourceUse> resourceUses() {
        return thunks().stream()
                .flatMap(thunk -> thunk.resourceUses().stream())
                .distinct()
                .toList();
    }

    /** Whether thunks are started one by one. Pending thunks and parallel loops overlap even so. */
    public boolean isSequential() {
        return program.sequential;
    }

    /** The graph as text, a line for each thunk, with nested lists indented. For people: the format may change. */
    public String dump() {
        StringBuilder text = new StringBuilder();
        program.dump("", text);
        return text.toString();
    }

    private RunWait spareRun() {
        RunWait spare = spareRuns.poll();
        return spare != null ? spare : new RunWait(new Run(program, communicators), Completion.pending());
    }

    private static final class Spares<T> {
        private final ArrayDeque<T> items = new ArrayDeque<>();

        synchronized @Nullable T poll() {
            return items.pollLast();
        }

        synchronized void add(T item) {
            items.addLast(item);
        }
    }
}
