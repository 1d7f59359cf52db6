package dev.lungo.runtime.collectives.wire;

import org.jspecify.annotations.Nullable;

/** One rank's end of the links to all others. No method but {@link #close} waits, and one thread at a time calls. */
public interface Transport {
    String name();

    int rank();

    int size();

    PacketPool packets();

    /** Takes the packet over. */
    void send(int peer, Packet packet);

    /** Moves transfers on, and gives a packet that has arrived. Each peer's come in the order in which they were sent. */
    @Nullable
    Packet poll();

    /** Whether a transfer is under way, which only polling moves on. */
    default boolean isBusy() {
        return false;
    }

    /** Has {@code wake} run whenever a packet arrives, and says whether it can. */
    default boolean notifies(Runnable wake) {
        return false;
    }

    /** @param orderly whether every rank is closing too, so that waiting for them is safe */
    default void close(boolean orderly) {}
}
