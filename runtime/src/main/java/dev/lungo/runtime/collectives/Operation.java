package dev.lungo.runtime.collectives;

/** What a {@link Call} does. More may be added. */
public enum Operation {
    // Flight recorders store these by position and their dumps by name: rename none, and add new ones last.
    BROADCAST,
    ALLREDUCE,
    REDUCE,
    ALLGATHER,
    ALLGATHER_FLAT,
    GATHER,
    SCATTER,
    REDUCE_SCATTER,
    REDUCE_SCATTER_FLAT,
    ALLREDUCE_COALESCED,
    ALLGATHER_COALESCED,
    REDUCE_SCATTER_COALESCED,
    ALLTOALL,
    ALLTOALL_FLAT,
    BARRIER,
    MONITORED_BARRIER,
    SEND,
    RECEIVE,
    RECEIVE_ANY;

    /** Those that are not have a sequence of their own. */
    public boolean isCollective() {
        return this != SEND && this != RECEIVE && this != RECEIVE_ANY;
    }
}
