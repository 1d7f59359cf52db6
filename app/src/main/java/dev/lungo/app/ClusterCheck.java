package dev.lungo.app;

import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.CheckLevel;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.ReduceOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Tests every link between ranks, and times the collectives that a model uses. All ranks run it. */
final class ClusterCheck {
    private static final int CALLS_PER_STEP = 50;
    private static final int[] FLOATS = {1, 2048, 1 << 20};

    private ClusterCheck() {}

    /** A table of microseconds for each call. */
    static List<List<String>> run(ProcessGroup world) {
        Arrays.stream(FLOATS)
                .forEach(floats ->
                        verify(CheckedGroup.of(world, CheckLevel.STRICT), Math.ceilDiv(floats, world.size())));
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("operation", "bytes", "µs, check off", "step", "strict", "GB/s")));
        // The first pass is for the JVM's compiler.
        for (int pass = 0; pass < 2; pass++) {
            rows.subList(1, rows.size()).clear();
            for (int floats : FLOATS) {
                int padded = Math.ceilDiv(floats, world.size()) * world.size();
                Buffer data = Buffer.of(new float[padded]);
                rows.add(time(world, Call.allReduce(data, ReduceOp.SUM), 4L * padded));
                rows.add(time(
                        world,
                        Call.allToAllFlat(Buffer.of(new float[padded]), data, new long[0], new long[0]),
                        4L * padded));
            }
        }
        return rows;
    }

    private static void verify(ProcessGroup world, int each) {
        int size = world.size();
        int[] sent = IntStream.range(0, each * size)
                .map(i -> i * size + world.rank())
                .toArray();
        int[] received = new int[sent.length];
        world.run(Call.allToAllFlat(Buffer.of(received), Buffer.of(sent), new long[0], new long[0]));
        world.run(Call.allReduce(Buffer.of(sent), ReduceOp.MAX));
        for (int i = 0; i < sent.length; i++) {
            if (received[i] != (world.rank() * each + i % each) * size + i / each || sent[i] != i * size + size - 1) {
                world.abort("data from rank " + i / each + " arrived changed");
                break;
            }
        }
        world.run(Call.monitoredBarrier());
    }

    private static List<String> time(ProcessGroup world, Call call, long bytes) {
        List<Call> step = Collections.nCopies(CALLS_PER_STEP, call);
        double[][] micros = new double[CheckLevel.values().length][bytes > 1 << 20 ? 1 : 41];
        for (int repeat = 0; repeat < micros[0].length; repeat++) {
            for (CheckLevel level : CheckLevel.values()) {
                CheckedGroup group = CheckedGroup.of(world, level);
                long start = System.nanoTime();
                group.checkStep(step);
                step.forEach(group::run);
                micros[level.ordinal()][repeat] = (System.nanoTime() - start) / 1e3 / CALLS_PER_STEP;
            }
        }
        double[] medians = Arrays.stream(micros)
                .mapToDouble(all -> Arrays.stream(all).sorted().toArray()[all.length / 2])
                .toArray();
        return List.of(
                call.operation().name(),
                Figures.format("%,d", bytes),
                Figures.format("%.1f", medians[0]),
                Figures.format("%.1f", medians[1]),
                Figures.format("%.1f", medians[2]),
                Figures.format("%.2f", bytes / medians[0] / 1e3));
    }
}
