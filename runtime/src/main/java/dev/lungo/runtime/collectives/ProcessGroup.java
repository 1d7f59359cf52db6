package dev.lungo.runtime.collectives;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Ranks that issue the same collectives in the same order. Thread-safe. After any failure, pending and later calls fail
 * with the first cause, on every rank. Errors number ranks as the whole job does.
 */
public sealed interface ProcessGroup extends AutoCloseable permits DirectGroup, CheckedGroup {
    /** Starts the call, and does not wait. */
    Work issue(Call call);

    /** Issues the call and waits for it. */
    default void run(Call call) {
        issue(call).await();
    }

    String name();

    /** {@code threads}, {@code mpi} or {@code nccl}. */
    String backend();

    int rank();

    int size();

    /** The members, as the whole job numbers them. */
    List<Integer> ranks();

    /** The number of the next collective, from 0. Point-to-point calls do not count. */
    long sequenceNumber();

    Duration timeout();

    /** For later calls. */
    void setTimeout(Duration timeout);

    /**
     * A collective that makes a group of the ranks that give the same colour, in their order here. It has this group's
     * timeout and checks, but fails on its own.
     *
     * @param name up to 64 characters
     */
    ProcessGroup split(String name, int colour);

    /** Fails the group on every rank. */
    void abort(String reason);

    /** What every rank's latest heartbeat says of this group. It does not wait. */
    Health health();

    /** Writes this rank's flight recorder as JSON into the job's folder, and gives the file. */
    Path dump(boolean unfinishedOnly);

    /**
     * Fails what is pending. Closing the group that {@link Ranks} gave ends the rank and all its groups; under MPI that
     * waits for the other ranks to do the same, up to the timeout.
     */
    @Override
    void close();
}
