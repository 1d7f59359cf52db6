package dev.lungo.models.hub;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The right to write one blob, among threads and processes. The system takes it back from a process that dies. */
final class BlobLock implements AutoCloseable {
    /** Closing any channel to a file drops the whole process's lock on it, so only one thread may open it. */
    private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

    private final Path key;
    private final FileChannel channel;

    private BlobLock(Path key, FileChannel channel) {
        this.key = key;
        this.channel = channel;
    }

    /** Null while someone else holds it. */
    static @Nullable BlobLock tryAcquire(Path file) throws IOException {
        Path key = Files.createDirectories(file.resolveSibling("")).toRealPath().resolve(file.getFileName());
        if (!OPEN.add(key)) {
            return null;
        }
        FileChannel channel = null;
        BlobLock lock = null;
        try {
            channel = FileChannel.open(key, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            lock = channel.tryLock() == null ? null : new BlobLock(key, channel);
            return lock;
        } finally {
            if (lock == null) {
                release(key, channel);
            }
        }
    }

    @Override
    public void close() throws IOException {
        release(key, channel);
    }

    private static void release(Path key, @Nullable FileChannel channel) throws IOException {
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            OPEN.remove(key);
        }
    }
}
