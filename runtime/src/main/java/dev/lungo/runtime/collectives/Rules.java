package dev.lungo.runtime.collectives;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What must hold of one rank's call, whatever the others do. */
final class Rules {
    private Rules() {}

    /** What is wrong with it, or null. */
    static @Nullable String fault(Signature call, int rank, int size) {
        List<Spec> in = call.inputs();
        List<Spec> out = call.outputs();
        boolean hasPeer = switch (call.operation()) {
            case BROADCAST, REDUCE, GATHER, SCATTER, SEND, RECEIVE -> true;
            default -> false;
        };
        if (hasPeer && (call.peer() < 0 || call.peer() >= size)) {
            return "the group has the ranks 0 to %d, and not %d".formatted(size - 1, call.peer());
        }
        int atRoot = call.peer() == rank ? size : 0;
        return switch (call.operation()) {
            case BROADCAST, ALLREDUCE, REDUCE, ALLREDUCE_COALESCED, BARRIER, MONITORED_BARRIER, RECEIVE_ANY -> null;
            case SEND, RECEIVE -> call.peer() == rank ? "a rank cannot be its own peer" : null;
            case ALLGATHER -> list("output", out, size, in.getFirst(), rank);
            case REDUCE_SCATTER -> list("input", in, size, out.getFirst(), rank);
            case GATHER -> list("output", out, atRoot, in.getFirst(), Signature.NONE);
            case SCATTER -> list("input", in, atRoot, out.getFirst(), Signature.NONE);
            case ALLGATHER_FLAT, ALLGATHER_COALESCED -> multiples("output", out, "input", in, size);
            case REDUCE_SCATTER_FLAT, REDUCE_SCATTER_COALESCED -> multiples("input", in, "output", out, size);
            case ALLTOALL -> allToAll(in, out, rank, size);
            case ALLTOALL_FLAT -> allToAllFlat(call, rank, size);
        };
    }

    /** The elements for each rank. */
    static long[] splits(long[] given, Spec whole, int size) {
        long[] splits = given.length > 0 ? given : new long[size];
        if (given.length == 0) {
            Arrays.fill(splits, whole.elements() / size);
        }
        return splits;
    }

    /** @param own the one index at which the sizes must agree, or NONE for all */
    private static @Nullable String list(String role, List<Spec> list, int count, Spec other, int own) {
        if (list.size() != count) {
            return "its %s list has %d tensors, and must have %d".formatted(role, list.size(), count);
        }
        for (int i = 0; i < count; i++) {
            boolean sized = own == Signature.NONE || own == i;
            if (list.get(i).type() != other.type() || (sized && list.get(i).elements() != other.elements())) {
                return "its %s %d is %s, which does not match %s".formatted(role, i, list.get(i), other);
            }
        }
        return null;
    }

    private static @Nullable String multiples(
            String role, List<Spec> wholes, String partRole, List<Spec> parts, int size) {
        if (wholes.size() != parts.size()) {
            return "it needs one %s for each %s".formatted(role, partRole);
        }
        for (int i = 0; i < parts.size(); i++) {
            if (wholes.get(i).type() != parts.get(i).type()
                    || wholes.get(i).elements() != parts.get(i).elements() * size) {
                return "its %s %s must hold %d times its %s %s"
                        .formatted(role, wholes.get(i), size, partRole, parts.get(i));
            }
        }
        return null;
    }

    private static @Nullable String allToAll(List<Spec> in, List<Spec> out, int rank, int size) {
        if (in.size() != size) {
            return "its input list has %d tensors, and must have %d".formatted(in.size(), size);
        }
        String inputs = list("input", in, size, in.get(rank), rank);
        return inputs != null ? inputs : list("output", out, size, in.get(rank), rank);
    }

    private static @Nullable String allToAllFlat(Signature call, int rank, int size) {
        Spec in = call.inputs().getFirst();
        Spec out = call.outputs().getFirst();
        long[] sends = splits(call.inputSplits(), in, size);
        long[] expects = splits(call.outputSplits(), out, size);
        if (!divides(sends, in, size) || !divides(expects, out, size)) {
            return "the splits %s and %s do not divide %s and %s among %d ranks"
                    .formatted(Texts.list(sends), Texts.list(expects), in, out, size);
        }
        return in.type() == out.type() && sends[rank] == expects[rank]
                ? null
                : "what it sends to itself is not what it expects from itself";
    }

    private static boolean divides(long[] splits, Spec whole, int size) {
        long left = whole.elements();
        for (long split : splits) {
            if (split < 0 || split > left) {
                return false;
            }
            left -= split;
        }
        return left == 0 && splits.length == size;
    }
}
