package dev.lungo.examples.runtime;

import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.CheckLevel;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.CollectiveException;
import dev.lungo.runtime.collectives.GroupOptions;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.runtime.collectives.ReduceOp;
import java.util.List;

/** Three ranks add up their numbers. Then one makes a mistake, which is named where it would otherwise hang the others. */
public final class CollectivesAlone {
    private CollectivesAlone() {}

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> ranks = Ranks.threads(3, GroupOptions.defaults()).stream()
                .map(group -> Thread.ofPlatform().start(() -> work(group)))
                .toList();
        for (Thread rank : ranks) {
            rank.join();
        }
    }

    /** Under mpirun, each process would do this with {@code Ranks.mpi(options)}. */
    private static void work(ProcessGroup group) {
        try (CheckedGroup world = CheckedGroup.of(group, CheckLevel.STRICT)) {
            int[] sum = {world.rank() + 1};
            world.run(Call.allReduce(Buffer.of(sum), ReduceOp.SUM));
            System.out.println("Rank " + world.rank() + " has the sum " + sum[0]);

            world.run(Call.allReduce(Buffer.of(new int[world.rank() == 2 ? 5 : 4]), ReduceOp.SUM));
        } catch (CollectiveException e) {
            System.out.println("Rank " + group.rank() + " was told: " + e.summary());
        }
    }
}
