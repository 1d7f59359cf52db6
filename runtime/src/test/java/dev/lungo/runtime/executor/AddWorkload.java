package dev.lungo.runtime.executor;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Random additions of one range into another, over two arrays of 1,024 ints, and their result on plain arrays. */
final class AddWorkload {
    static final int LENGTH = 1024;

    /** Either array can be source or target, so the order of conflicting additions shows in the result. */
    record Add(int sourceArray, int source, int targetArray, int target, int count) {
        BufferUse read() {
            return BufferUse.read(sourceArray, 4L * source, 4L * count);
        }

        BufferUse write() {
            return BufferUse.write(targetArray, 4L * target, 4L * count);
        }

        void apply(RunContext context) {
            MemorySegment from = context.memory(read());
            MemorySegment to = context.memory(write());
            context.parallelFor(4, (chunk, _) -> {
                for (int i = chunk; i < count; i += 4) {
                    to.setAtIndex(JAVA_INT, i, to.getAtIndex(JAVA_INT, i) + from.getAtIndex(JAVA_INT, i));
                }
            });
        }
    }

    final List<Add> adds = new ArrayList<>();
    private final int[][] initial = new int[2][];

    AddWorkload(int thunks, Random random) {
        initial[0] = random.ints(LENGTH).toArray();
        initial[1] = random.ints(LENGTH).toArray();
        for (int i = 0; i < thunks; i++) {
            int sourceArray = random.nextInt(2);
            int source = random.nextInt(LENGTH);
            int target = random.nextInt(LENGTH);
            int count = Math.min(random.nextInt(32, 65), LENGTH - Math.max(source, target));
            adds.add(new Add(sourceArray, source, 1 - sourceArray, target, count));
        }
    }

    List<TestThunk> thunks() {
        return IntStream.range(0, adds.size())
                .mapToObj(i -> TestThunk.thunk("add" + i)
                        .uses(adds.get(i).read(), adds.get(i).write())
                        .does(adds.get(i)::apply))
                .toList();
    }

    Buffers freshBuffers() {
        Arena arena = Arena.ofAuto();
        return Buffers.of(List.of(arena.allocateFrom(JAVA_INT, initial[0]), arena.allocateFrom(JAVA_INT, initial[1])));
    }

    int[][] expected() {
        return resultOf(adds);
    }

    int[][] resultOf(List<Add> inOrder) {
        int[][] arrays = {initial[0].clone(), initial[1].clone()};
        for (Add add : inOrder) {
            for (int i = 0; i < add.count; i++) {
                arrays[add.targetArray][add.target + i] += arrays[add.sourceArray][add.source + i];
            }
        }
        return arrays;
    }

    static int[][] contents(Buffers buffers) {
        return new int[][] {
            buffers.allocation(0).toArray(JAVA_INT), buffers.allocation(1).toArray(JAVA_INT)
        };
    }
}
