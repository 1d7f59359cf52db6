package dev.lungo.runtime.collectives;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call without its memory. An operation in place has its data among both the inputs and the outputs.
 *
 * @param peer the root, or the other end; {@link #NONE} if there is neither
 * @param inputSplits elements for each rank, where a flat buffer is divided unevenly
 */
record Signature(
        Operation operation,
        int peer,
        int tag,
        @Nullable ReduceOp reduceOp,
        List<Spec> inputs,
        List<Spec> outputs,
        long[] inputSplits,
        long[] outputSplits) {
    static final int NONE = Integer.MIN_VALUE;

    /** The tag of a monitored barrier whose error names only the first rank that is missing. */
    static final int REPORTS_FIRST = 1;

    /** Whether it has one tensor wherever its operation takes exactly one, as every {@link Call} has. */
    boolean hasItsTensors() {
        boolean oneInput = inputs.size() == 1;
        boolean oneOutput = outputs.size() == 1;
        return switch (operation) {
            case BROADCAST, ALLREDUCE, REDUCE, ALLGATHER_FLAT, REDUCE_SCATTER_FLAT, ALLTOALL_FLAT ->
                oneInput && oneOutput;
            case ALLGATHER, GATHER, SEND -> oneInput;
            case SCATTER, REDUCE_SCATTER, RECEIVE, RECEIVE_ANY -> oneOutput;
            case ALLREDUCE_COALESCED,
                    ALLGATHER_COALESCED,
                    REDUCE_SCATTER_COALESCED,
                    ALLTOALL,
                    BARRIER,
                    MONITORED_BARRIER -> true;
        };
    }

    /** A record's own equality would compare arrays by identity. */
    boolean matches(Signature other) {
        return equals(other)
                || (toString().equals(other.toString())
                        && Arrays.equals(inputSplits, other.inputSplits)
                        && Arrays.equals(outputSplits, other.outputSplits));
    }

    @Override
    public String toString() {
        String tensors = Stream.of(inputs, outputs)
                .filter(specs -> !specs.isEmpty())
                .map(specs -> specs.stream().map(Spec::toString).collect(Collectors.joining(", ")))
                .distinct()
                .collect(Collectors.joining(" -> "));
        return (operation + " " + tensors).strip()
                + (reduceOp == null ? "" : " " + Texts.lower(reduceOp))
                + (peer == NONE ? "" : (operation.isCollective() ? " root " : " peer ") + peer)
                + (operation.isCollective() ? "" : " tag " + tag);
    }
}
