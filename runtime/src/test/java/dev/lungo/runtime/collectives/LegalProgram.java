package dev.lungo.runtime.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Uses every operation, and checks each result. Rank r's value for rank p is 10r + p. */
final class LegalProgram {
    private final CheckedGroup group;
    private final int rank;
    private final int size;
    private final Set<Operation> used = EnumSet.noneOf(Operation.class);

    private LegalProgram(CheckedGroup group) {
        this.group = group;
        rank = group.rank();
        size = group.size();
    }

    static void run(CheckedGroup group) {
        LegalProgram program = new LegalProgram(group);
        program.copies();
        program.reductions();
        program.unevenSizes();
        program.pointToPoint();
        program.subGroups();
        assertThat(program.used)
                .containsAll(Stream.of(Operation.values())
                        .filter(each -> each.isCollective() || group.size() > 1)
                        .toList());
    }

    private void run(Call call) {
        used.add(call.operation());
        if (call.operation().isCollective()) {
            group.checkStep(List.of(call));
        }
        group.run(call);
    }

    private int[] each(IntUnaryOperator value) {
        return IntStream.range(0, size).map(value).toArray();
    }

    private static List<Buffer> singles(int[] values) {
        return IntStream.range(0, values.length)
                .mapToObj(i -> Buffer.of(MemorySegment.ofArray(values).asSlice(4L * i), DataType.INT32, 1))
                .toList();
    }

    private void expect(int[] expected, Function<int[], Call> call) {
        int[] output = new int[expected.length];
        run(call.apply(output));
        assertThat(output).isEqualTo(expected);
    }

    private void copies() {
        int root = size - 1;
        int[] own = each(peer -> 10 * rank + peer);
        int[] data = {rank};
        run(Call.broadcast(Buffer.of(data), root));
        assertThat(data).containsExactly(root);
        expect(each(peer -> peer), out -> Call.allGather(singles(out), Buffer.of(rank)));
        expect(each(peer -> peer), out -> Call.allGatherFlat(Buffer.of(out), Buffer.of(rank)));
        expect(
                each(peer -> -peer),
                out -> Call.allGatherCoalesced(
                        List.of(Buffer.of(new float[size]), Buffer.of(out)), List.of(Buffer.of(1f), Buffer.of(-rank))));
        expect(rank == root ? each(peer -> peer) : new int[0], out -> Call.gather(singles(out), Buffer.of(rank), root));
        expect(
                new int[] {10 * root + rank},
                out -> Call.scatter(Buffer.of(out), rank == root ? singles(own) : List.of(), root));
        expect(each(peer -> 10 * peer + rank), out -> Call.allToAll(singles(out), singles(own)));
        expect(
                each(peer -> 10 * peer + rank),
                out -> Call.allToAllFlat(Buffer.of(out), Buffer.of(own), new long[0], new long[0]));
        run(Call.barrier());
        run(Call.monitoredBarrier());
    }

    private void reductions() {
        int[] own = each(peer -> 10 * rank + peer);
        int[] forMe = {10 * size * (size - 1) / 2 + size * rank};
        expect(forMe, out -> Call.reduceScatter(Buffer.of(out), singles(own), ReduceOp.SUM));
        expect(forMe, out -> Call.reduceScatterFlat(Buffer.of(out), Buffer.of(own), ReduceOp.SUM));
        expect(
                new int[] {rank},
                out -> Call.reduceScatterCoalesced(
                        List.of(Buffer.of(0f), Buffer.of(out)),
                        List.of(Buffer.of(new float[size]), Buffer.of(own)),
                        ReduceOp.MIN));
        int[] factor = {rank + 1};
        run(Call.reduce(Buffer.of(factor), 0, ReduceOp.PRODUCT));
        assertThat(factor).containsExactly(rank == 0 ? new int[] {1, 2, 6, 24}[size - 1] : rank + 1);

        short[] half = {Float.floatToFloat16(rank + 0.5f)};
        short[] brain = {(short) (Float.floatToIntBits(rank + 0.5f) >> 16)};
        double[] wide = {rank + 0.5};
        run(Call.allReduceCoalesced(
                List.of(
                        Buffer.of(MemorySegment.ofArray(half), DataType.FLOAT16),
                        Buffer.of(MemorySegment.ofArray(brain), DataType.BFLOAT16),
                        Buffer.of(MemorySegment.ofArray(wide), DataType.FLOAT64)),
                ReduceOp.SUM));
        assertThat(new double[] {Float.float16ToFloat(half[0]), Float.intBitsToFloat(brain[0] << 16), wide[0]})
                .containsOnly(size * size / 2.0);

        // Large enough for two rounds, and of values whose sum depends on its order.
        float[] sums = new float[100_003];
        float[] expected = new float[sums.length];
        for (int peer = 0; peer < size; peer++) {
            Random random = new Random(peer);
            for (int i = 0; i < sums.length; i++) {
                float value = (float) random.nextGaussian();
                expected[i] += value;
                sums[i] = peer == rank ? value : sums[i];
            }
        }
        run(Call.allReduce(Buffer.of(sums), ReduceOp.SUM));
        assertThat(Arrays.mismatch(sums, expected)).isEqualTo(-1);
    }

    private void unevenSizes() {
        List<int[]> gathered = IntStream.range(0, size).mapToObj(int[]::new).toList();
        run(Call.allGather(
                gathered.stream().map(Buffer::of).toList(),
                Buffer.of(IntStream.range(0, rank).toArray())));
        gathered.forEach(part ->
                assertThat(part).isEqualTo(IntStream.range(0, part.length).toArray()));
        expect(
                IntStream.range(0, rank).map(i -> size * i).toArray(),
                out -> Call.reduceScatter(
                        Buffer.of(out), gathered.stream().map(Buffer::of).toList(), ReduceOp.SUM));
        // Rank r sends r + 2p copies of r to rank p.
        long[] sends = LongStream.range(0, size).map(peer -> rank + 2 * peer).toArray();
        long[] expects = LongStream.range(0, size).map(peer -> peer + 2L * rank).toArray();
        int[] input =
                IntStream.generate(() -> rank).limit(Arrays.stream(sends).sum()).toArray();
        expect(
                IntStream.range(0, size)
                        .flatMap(peer -> IntStream.generate(() -> peer).limit(expects[peer]))
                        .toArray(),
                out -> Call.allToAllFlat(Buffer.of(out), Buffer.of(input), expects, sends));
    }

    private void pointToPoint() {
        long sequence = group.sequenceNumber();
        if (rank > 0) {
            run(Call.send(Buffer.of(new int[50_000]), 0, 1));
            run(Call.send(Buffer.of(rank), 0, 1));
            run(Call.send(Buffer.of(-rank), 0, 2));
        }
        for (int peer = 1; rank == 0 && peer < size; peer++) {
            int[] value = new int[1];
            Work any = group.issue(Call.receiveFromAny(Buffer.of(value), 2));
            any.completion().await();
            assertThat(value).containsExactly(-any.source());
            run(Call.receive(Buffer.of(new int[50_000]), peer, 1));
            run(Call.receive(Buffer.of(value), peer, 1));
            assertThat(value).containsExactly(peer);
        }
        used.addAll(
                rank == 0
                        ? List.of(Operation.SEND, Operation.RECEIVE_ANY)
                        : List.of(Operation.RECEIVE, Operation.RECEIVE_ANY));
        assertThat(group.sequenceNumber()).isEqualTo(sequence);
        run(Call.barrier());
    }

    private void subGroups() {
        try (CheckedGroup half = group.split("half", rank % 2)) {
            int[] members = IntStream.range(0, size)
                    .filter(peer -> peer % 2 == rank % 2)
                    .toArray();
            int[] seen = new int[members.length];
            Jobs.step(half, Call.allGatherFlat(Buffer.of(seen), Buffer.of(rank)), Call.barrier());
            assertThat(seen).isEqualTo(members);
            assertThat(half.rank()).isEqualTo(rank / 2);
        }
    }
}
