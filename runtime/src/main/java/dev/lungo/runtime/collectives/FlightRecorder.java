package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a rank's latest calls in a mapped file, which outlasts a process that is killed. The file goes when the rank
 * ends without a failure. Its endpoint's lock guards it.
 */
final class FlightRecorder {
    private static final System.Logger LOG = System.getLogger("dev.lungo.runtime.collectives");
    private static final int SHOWN_CALLS = 10;
    private static final int STACK_FRAMES = 32;

    private final Path mapped;
    private final Path dumped;
    private final FlightFile file;
    private final int entries;
    private final @Nullable Map<Long, List<String>> stacks;
    private final long epochMicrosAtZero = 1000 * System.currentTimeMillis() - System.nanoTime() / 1000;
    private long nextId;
    private int groups;
    private volatile boolean failed;

    FlightRecorder(Path folder, int rank, int size, GroupOptions options) {
        mapped = folder.resolve("rank" + rank + ".flight");
        dumped = folder.resolve("rank" + rank + ".json");
        entries = options.recorderEntries;
        stacks = options.callStacks ? new HashMap<>() : null;
        file = new FlightFile(map(FlightFile.bytes(size, entries)), rank, size, entries);
    }

    private MemorySegment map(long bytes) {
        try {
            Files.createDirectories(requireNonNull(mapped.getParent()));
            try (FileChannel channel = FileChannel.open(
                    mapped, StandardOpenOption.CREATE_NEW, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                // A hole that the disk has no room for would be a crash when it is first written.
                ByteBuffer zeros = ByteBuffer.allocate(1 << 16);
                for (long at = 0; at < bytes; ) {
                    at += channel.write(zeros.clear().limit((int) Math.min(zeros.capacity(), bytes - at)));
                }
                return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, Arena.ofAuto());
            }
        } catch (IOException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "The flight recorder stays in memory, since " + mapped + " cannot be made: " + FileFaults.reason(e)
                            + ".");
            return Arena.ofAuto().allocate(bytes);
        }
    }

    /** Gives its slot. The first group keeps its own, and the others take turns at the rest. */
    int addGroup(long id, String name, String description, List<Integer> ranks) {
        int slot = groups == 0 ? 0 : 1 + (groups - 1) % (FlightFile.MAX_GROUPS - 1);
        groups++;
        file.setGroup(slot, id, name, description, ranks);
        return slot;
    }

    /** Gives the entry's id. */
    long record(int slot, Call call, long sequence, long pointToPoint, long timeoutNanos) {
        file.setEntry(
                nextId,
                slot,
                call,
                sequence,
                pointToPoint,
                timeoutNanos == Call.PATIENT ? -1 : timeoutNanos / 1_000_000);
        reach(nextId, RecordedCall.State.SCHEDULED);
        if (stacks != null) {
            stacks.put(nextId % entries, callers());
        }
        return nextId++;
    }

    void reach(long id, RecordedCall.State state) {
        file.reach(id, state, epochMicrosAtZero + System.nanoTime() / 1000);
    }

    /** @throws UncheckedIOException if the file cannot be written */
    Path dump(boolean unfinishedOnly) {
        FlightJson.write(read(), unfinishedOnly, dumped);
        return dumped;
    }

    /** Dumps, and gives the lines that follow an error's first. */
    String noteFailure() {
        failed = true;
        Flight flight = read();
        StringBuilder text = new StringBuilder("\nThe latest calls of rank " + flight.rank() + ":");
        List<RecordedCall> calls = flight.calls();
        calls.subList(Math.max(0, calls.size() - SHOWN_CALLS), calls.size())
                .forEach(call -> text.append("\n  ").append(flight.describe(call)));
        try {
            FlightJson.write(flight, false, dumped);
            return text + "\nTo compare all ranks: lungo collectives analyze " + dumped.getParent();
        } catch (UncheckedIOException e) {
            return text + "\n" + e.getMessage();
        }
    }

    boolean hasFailed() {
        return failed;
    }

    void close() {
        if (!failed && mapped.toFile().delete()) {
            // This works for the last rank, and only if nothing was dumped.
            var _ = requireNonNull(mapped.getParent()).toFile().delete();
        }
    }

    private Flight read() {
        return file.read(id -> stacks == null ? List.of() : stacks.getOrDefault(id % entries, List.of()));
    }

    private static List<String> callers() {
        String own = FlightRecorder.class.getPackageName();
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(
                                frame -> frame.getClassName().matches(own + "\\.(FlightRecorder|Endpoint|\\w+Group)"))
                        .limit(STACK_FRAMES)
                        .map(Object::toString)
                        .toList());
    }
}
