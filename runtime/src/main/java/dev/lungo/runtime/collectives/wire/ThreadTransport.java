package dev.lungo.runtime.collectives.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Ranks in one JVM, which hand each other their packets. */
public final class ThreadTransport implements Transport {
    private final List<ThreadTransport> all;
    private final int rank;
    private final PacketPool packets = new PacketPool();
    private final Queue<Packet> inbox = new ConcurrentLinkedQueue<>();
    private volatile Runnable wake = () -> {};
    private volatile boolean closed;

    private ThreadTransport(List<ThreadTransport> all, int rank) {
        this.all = all;
        this.rank = rank;
    }

    public static List<ThreadTransport> connect(int ranks) {
        List<ThreadTransport> all = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            all.add(new ThreadTransport(all, rank));
        }
        return List.copyOf(all);
    }

    @Override
    public String name() {
        return "threads";
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return all.size();
    }

    @Override
    public PacketPool packets() {
        return packets;
    }

    @Override
    public void send(int peer, Packet packet) {
        ThreadTransport receiver = all.get(peer);
        if (!receiver.closed) {
            packet.source = rank;
            receiver.inbox.add(packet);
            receiver.wake.run();
        }
    }

    @Override
    public @Nullable Packet poll() {
        return inbox.poll();
    }

    @Override
    public boolean notifies(Runnable wake) {
        this.wake = wake;
        return true;
    }

    @Override
    public void close(boolean orderly) {
        closed = true;
    }
}
