package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.runtime.collectives.wire.Launch;
import dev.lungo.runtime.collectives.wire.MpiTransport;
import dev.lungo.runtime.collectives.wire.Packet;
import dev.lungo.runtime.collectives.wire.ThreadTransport;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts the ranks of a job. Their calls appear in the profiler's traces.
 *
 * {@snippet :
 * try (ProcessGroup world = CheckedGroup.of(Ranks.mpi(GroupOptions.defaults()), CheckLevel.STRICT)) {
 *     float[] sums = {world.rank()};
 *     world.run(Call.allReduce(Buffer.of(sums), ReduceOp.SUM));
 * }
 * }
 */
public final class Ranks {
    static final int MAX_RANKS = 1024;

    /** Processes may take this much longer than a call to start. */
    private static final Duration START_UP = Duration.ofMinutes(2);

    private Ranks() {}

    /** The most that a job may have. A later version may allow more. */
    public static int maxRanks() {
        return MAX_RANKS;
    }

    /** Ranks in this JVM, each to be used by a thread of the caller's. */
    public static List<ProcessGroup> threads(int count, GroupOptions options) {
        requireFew(count);
        CollectiveTracer.GLOBAL.register();
        Path folder = jobFolder(options, newJob());
        return ThreadTransport.connect(count).stream()
                .<ProcessGroup>map(transport -> new Endpoint(transport, options, folder).world())
                .toList();
    }

    /** This process's rank, if mpirun or srun started it. MPI is not loaded for this. */
    public static OptionalInt launchedRank() {
        return Launch.of(System.getenv()).stream().mapToInt(Launch::rank).findFirst();
    }

    /** How many ranks the launcher started, or 1 if there is none. */
    public static int launchedSize() {
        return Launch.of(System.getenv()).map(Launch::size).orElse(1);
    }

    /**
     * This process as a rank of the job that its launcher started. It waits for the other ranks, and works once.
     *
     * @throws IllegalStateException if there is no launcher, or its MPI cannot be started
     */
    public static ProcessGroup mpi(GroupOptions options) {
        Launch launch = Launch.of(System.getenv())
                .orElseThrow(() -> new IllegalStateException("This process was not started by mpirun or srun."));
        requireFew(launch.size());
        CollectiveTracer.GLOBAL.register();
        Duration patience = START_UP.plusNanos(options.timeoutNanos);
        MpiTransport transport = MpiTransport.start(launch, patience);
        return new Endpoint(transport, options, jobFolder(options, agreeOnJob(transport, patience))).world();
    }

    /** The first packet from rank 0 names the job. */
    private static long agreeOnJob(MpiTransport transport, Duration patience) {
        long job = newJob();
        for (int peer = 1; transport.rank() == 0 && peer < transport.size(); peer++) {
            Packet packet = transport.packets().take(0);
            packet.memory.set(JAVA_LONG, 0, job);
            transport.send(peer, packet);
        }
        for (long start = System.nanoTime(); transport.rank() != 0; LockSupport.parkNanos(100_000)) {
            Packet packet = transport.pollFrom(0);
            if (packet != null) {
                return packet.memory.get(JAVA_LONG, 0);
            } else if (System.nanoTime() - start > patience.toNanos()) {
                throw new IllegalStateException("Rank 0 started MPI, but did not go on.");
            }
        }
        return job;
    }

    /** The second of its start, and 24 random bits. */
    private static long newJob() {
        return (Instant.now().getEpochSecond() << 24)
                | ThreadLocalRandom.current().nextInt(1 << 24);
    }

    private static Path jobFolder(GroupOptions options, long job) {
        FlightFolder.keepNewestJobs(options.recorderFolder);
        String time = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
                .withZone(ZoneOffset.UTC)
                .format(Instant.ofEpochSecond(job >> 24));
        return options.recorderFolder.resolve(
                FlightAnalysis.JOB_PREFIX + time + "-" + Long.toHexString(job & 0xffffff));
    }

    private static void requireFew(int ranks) {
        if (ranks < 1 || ranks > MAX_RANKS) {
            throw new IllegalArgumentException("A job has 1 to %,d ranks, not %,d.".formatted(MAX_RANKS, ranks));
        }
    }
}
