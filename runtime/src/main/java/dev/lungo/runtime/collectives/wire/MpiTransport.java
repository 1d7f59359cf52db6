package dev.lungo.runtime.collectives.wire;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Ranks as MPI processes. It uses only sends and receives that do not block, so that every wait can have a deadline. */
public final class MpiTransport implements Transport {
    private static final long FINALIZE_SECONDS = 10;
    private static final AtomicBoolean USED = new AtomicBoolean();

    /** MPI may touch an unfinished transfer's memory for as long as the process lives. */
    private static final List<Transfer> ABANDONED = new CopyOnWriteArrayList<>();

    private record Transfer(long request, Packet packet) {}

    private final MpiLibrary mpi;
    private final ExecutorService mainThread;
    private final int rank;
    private final int size;
    private final PacketPool packets = new PacketPool();
    private final List<Transfer> sends = new ArrayList<>();
    private final List<Transfer> receives = new ArrayList<>();
    private final BitSet delayed = new BitSet();

    private MpiTransport(Launch launch, ExecutorService mainThread) {
        this.mainThread = mainThread;
        mpi = new MpiLibrary(launch.libraries());
        mpi.initialize();
        rank = mpi.askWorld("MPI_Comm_rank");
        size = mpi.askWorld("MPI_Comm_size");
        if (size != launch.size()) {
            throw new IllegalStateException(
                    "The launcher started %d ranks, but %s sees %d: they come from different MPIs. Set LUNGO_MPI_LIBRARY to the launcher's own."
                            .formatted(launch.size(), mpi.name(), size));
        }
    }

    /** @throws IllegalStateException if MPI cannot be started, or not within this time */
    public static MpiTransport start(Launch launch, Duration timeout) {
        if (USED.getAndSet(true)) {
            throw new IllegalStateException("MPI can be started only once in a process.");
        }
        // MPI must be ended by the thread that started it.
        ExecutorService mainThread = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name("lungo-mpi").daemon().factory());
        try {
            return CompletableFuture.supplyAsync(() -> new MpiTransport(launch, mainThread), mainThread)
                    .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            mainThread.shutdown();
            Throwable cause = requireNonNull(e.getCause());
            throw new IllegalStateException(
                    cause instanceof TimeoutException
                            ? "Not all %d ranks started MPI within %d s.".formatted(launch.size(), timeout.toSeconds())
                            : String.valueOf(cause.getMessage()),
                    cause);
        }
    }

    @Override
    public String name() {
        return "mpi";
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public PacketPool packets() {
        return packets;
    }

    @Override
    public void send(int peer, Packet packet) {
        sends.add(new Transfer(mpi.beginSend(packet, peer), packet));
    }

    @Override
    public @Nullable Packet poll() {
        return pollFrom(-1);
    }

    /** @param wanted the only rank whose packet may be given, or -1 for any */
    public @Nullable Packet pollFrom(int wanted) {
        for (int i = sends.size() - 1; i >= 0; i--) {
            if (mpi.isDone(sends.get(i).request)) {
                sends.remove(i).packet.recycle();
            }
        }
        for (int source = mpi.probe(); source >= 0; source = mpi.probe()) {
            Packet packet = packets.take(mpi.probedBytes() - (long) Packet.HEADER_BYTES);
            packet.source = source;
            receives.add(new Transfer(mpi.beginReceive(packet), packet));
        }
        // A short message can finish before a longer one that was sent first.
        delayed.clear();
        for (int i = 0; i < receives.size(); i++) {
            Transfer receive = receives.get(i);
            boolean eligible = !delayed.get(receive.packet.source) && (wanted < 0 || wanted == receive.packet.source);
            if (eligible && mpi.isDone(receive.request)) {
                return receives.remove(i).packet;
            }
            delayed.set(receive.packet.source);
        }
        return null;
    }

    @Override
    public boolean isBusy() {
        return !sends.isEmpty() || !receives.isEmpty();
    }

    /** Without MPI_Finalize, the launcher takes this process's exit for a failure and ends the others. */
    @Override
    public void close(boolean orderly) {
        ABANDONED.addAll(sends);
        ABANDONED.addAll(receives);
        if (orderly) {
            CompletableFuture.runAsync(mpi::finish, mainThread)
                    .exceptionally(_ -> null)
                    .completeOnTimeout(null, FINALIZE_SECONDS, TimeUnit.SECONDS)
                    .join();
        }
        mainThread.shutdown();
    }
}
