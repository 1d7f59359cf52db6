package dev.lungo.runtime.collectives;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What ranks compare of a call. Values are never part of it.
 *
 * @param sends elements for each rank, where those may differ; empty otherwise
 */
record Fingerprint(
        Operation operation,
        List<Spec> tensors,
        long sequence,
        int root,
        @Nullable ReduceOp reduceOp,
        long[] sends,
        long[] expects) {
    private static final long[] EVEN = {};

    /** The call must be one that {@link Rules} finds no fault in. */
    static Fingerprint of(Signature call, long sequence, int size) {
        List<Spec> in = call.inputs();
        List<Spec> out = call.outputs();
        long[] sends = EVEN;
        long[] expects = EVEN;
        List<Spec> tensors = switch (call.operation()) {
            case BROADCAST,
                    ALLREDUCE,
                    REDUCE,
                    GATHER,
                    ALLGATHER_FLAT,
                    ALLREDUCE_COALESCED,
                    ALLGATHER_COALESCED,
                    SEND,
                    BARRIER,
                    MONITORED_BARRIER -> in;
            case SCATTER, RECEIVE, RECEIVE_ANY -> out;
            case REDUCE_SCATTER_FLAT, REDUCE_SCATTER_COALESCED ->
                Stream.concat(in.stream(), out.stream()).toList();
            case ALLGATHER, REDUCE_SCATTER, ALLTOALL -> {
                sends = elements(in, size);
                expects = elements(out, size);
                boolean even = call.operation() != Operation.ALLTOALL
                        && LongStream.concat(Arrays.stream(sends), Arrays.stream(expects))
                                        .distinct()
                                        .count()
                                == 1;
                Spec own = (call.operation() == Operation.REDUCE_SCATTER ? out : in).getFirst();
                yield List.of(even ? own : own.shapeless());
            }
            case ALLTOALL_FLAT -> {
                sends = Rules.splits(call.inputSplits(), in.getFirst(), size);
                expects = Rules.splits(call.outputSplits(), out.getFirst(), size);
                yield List.of(in.getFirst().shapeless());
            }
        };
        return new Fingerprint(call.operation(), tensors, sequence, call.peer(), call.reduceOp(), sends, expects);
    }

    private static long[] elements(List<Spec> specs, int size) {
        return IntStream.range(0, size)
                .mapToLong(i -> specs.get(specs.size() == 1 ? 0 : i).elements())
                .toArray();
    }

    /** The operation, the tensor count, each type, each device, each shape, and then the rest. */
    long[] encode() {
        LongStream.Builder words = LongStream.builder().add(operation.ordinal()).add(tensors.size());
        tensors.forEach(spec -> words.add(spec.type().ordinal()));
        tensors.forEach(spec -> words.add(spec.device().ordinal()));
        tensors.forEach(spec -> Words.write(spec.shape(), words));
        words.add(sequence).add(root).add(reduceOp == null ? -1 : reduceOp.ordinal());
        Words.write(sends, words);
        Words.write(expects, words);
        return words.build().toArray();
    }

    /** @throws IllegalArgumentException if the next words are no fingerprint */
    static Fingerprint decode(Words words) {
        Operation operation = words.constant(Operation.values());
        int count = words.count();
        List<DataType> types = Stream.generate(() -> words.constant(DataType.values()))
                .limit(count)
                .toList();
        List<Buffer.Device> devices = Stream.generate(() -> words.constant(Buffer.Device.values()))
                .limit(count)
                .toList();
        List<Spec> tensors = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            tensors.add(new Spec(types.get(i), devices.get(i), words.skipsAbsent() ? null : words.array()));
        }
        return new Fingerprint(
                operation,
                tensors,
                words.next(),
                (int) words.next(),
                words.skipsAbsent() ? null : words.constant(ReduceOp.values()),
                words.array(),
                words.array());
    }

    /** Goes on from {@code hash} with all that must be the same on every rank. */
    long sharedHash(long hash) {
        long mixed = mix(
                mix(mix(mix(hash, operation.ordinal()), sequence), root), reduceOp == null ? -1 : reduceOp.ordinal());
        for (Spec spec : tensors) {
            long[] shape = spec.shape();
            mixed = mix(
                    mix(mix(mixed, spec.type().ordinal()), spec.device().ordinal()), shape == null ? -1 : shape.length);
            for (int i = 0; shape != null && i < shape.length; i++) {
                mixed = mix(mixed, shape[i]);
            }
        }
        return mixed;
    }

    /** Each cell of the matrix of splits is added by its sender and taken away by its receiver, so all ranks' sum to 0. */
    long balance(int rank) {
        long balance = 0;
        for (int peer = 0; peer < sends.length; peer++) {
            balance += mix(mix(mix(sequence, rank), peer), sends[peer])
                    - mix(mix(mix(sequence, peer), rank), expects[peer]);
        }
        return balance;
    }

    static long mix(long hash, long word) {
        long z = (hash ^ (hash >>> 29)) * 0x9e3779b97f4a7c15L + word + 1;
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }

    @Override
    public String toString() {
        return (operation + " " + tensors.stream().map(Spec::toString).collect(Collectors.joining(", "))).strip()
                + (reduceOp == null ? "" : " " + Texts.lower(reduceOp))
                + (root == Signature.NONE ? "" : " root " + root);
    }
}
