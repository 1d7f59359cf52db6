package dev.lungo.bench;

import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Buffers;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.ResourceUse;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Adds a range of one array of ints into a range of another. */
record AddThunk(BufferUse source, BufferUse target, List<ResourceUse> resourceUses) implements Thunk {
    private static final int LENGTH = 1024;

    static Buffers arrays() {
        Arena arena = Arena.ofAuto();
        return Buffers.of(
                List.of(arena.allocate(ValueLayout.JAVA_INT, LENGTH), arena.allocate(ValueLayout.JAVA_INT, LENGTH)));
    }

    /** Ranges of 32 to 64 elements, clipped at the end, and the same for every call. */
    static List<Thunk> random(int count, List<ResourceUse> resourceUses) {
        Random random = new Random(1);
        List<Thunk> thunks = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int source = random.nextInt(LENGTH);
            int target = random.nextInt(LENGTH);
            long bytes = 4L * Math.min(random.nextInt(32, 65), LENGTH - Math.max(source, target));
            thunks.add(new AddThunk(
                    BufferUse.read(0, 4L * source, bytes), BufferUse.write(1, 4L * target, bytes), resourceUses));
        }
        return thunks;
    }

    @Override
    public String name() {
        return "add";
    }

    @Override
    public String kind() {
        return "add";
    }

    @Override
    public List<BufferUse> bufferUses() {
        return List.of(source, target);
    }

    @Override
    public Completion execute(RunContext context) {
        MemorySegment from = context.memory(source);
        MemorySegment to = context.memory(target);
        for (long at = 0; at < to.byteSize(); at += Integer.BYTES) {
            to.set(ValueLayout.JAVA_INT, at, to.get(ValueLayout.JAVA_INT, at) + from.get(ValueLayout.JAVA_INT, at));
        }
        return Completion.done();
    }
}
