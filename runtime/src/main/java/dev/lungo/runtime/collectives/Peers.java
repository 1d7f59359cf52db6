package dev.lungo.runtime.collectives;

import java.util.Arrays;
import java.util.BitSet;

/** What is known of each rank's life. It tells a rank that has exited from one that is silent, or only late. */
final class Peers {
    private static final long MILLISECOND = 1_000_000;

    private final Heartbeat[] beats;
    private final long[] heardNanos;
    private final BitSet exited = new BitSet();
    private long resumedNanos;

    Peers(int size, long nowNanos) {
        beats = new Heartbeat[size];
        heardNanos = new long[size];
        Arrays.fill(beats, Heartbeat.UNHEARD);
        forgive(nowNanos);
    }

    void heard(int rank, long nowNanos) {
        heardNanos[rank] = nowNanos;
    }

    /** After this process was itself paused, which says nothing about the others. */
    void forgive(long nowNanos) {
        Arrays.fill(heardNanos, nowNanos);
        resumedNanos = nowNanos;
    }

    long resumedNanos() {
        return resumedNanos;
    }

    void beat(int rank, Heartbeat beat) {
        beats[rank] = beat;
    }

    Heartbeat beat(int rank) {
        return beats[rank];
    }

    void exit(int rank) {
        exited.set(rank);
    }

    boolean hasExited(int rank) {
        return exited.get(rank);
    }

    int exits() {
        return exited.cardinality();
    }

    long silentNanos(int rank, long nowNanos) {
        return nowNanos - heardNanos[rank];
    }

    /** @param silenceNanos how long a live rank can be quiet */
    String describe(int rank, long nowNanos, long silenceNanos) {
        long silent = silentNanos(rank, nowNanos);
        String life = hasExited(rank)
                ? "has exited"
                : silent > silenceNanos
                        ? "has been silent for %d ms: it is stopped, dead or cut off".formatted(silent / MILLISECOND)
                        : "is alive";
        return "Rank %d (process %d on %s) %s, and was last %s"
                .formatted(rank, beats[rank].pid(), beats[rank].host(), life, beats[rank].activity());
    }
}
