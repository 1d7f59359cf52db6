package dev.lungo.runtime.plans;

import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Changes a store so that no other writer's change is lost, and a kill leaves either the old file or the new one. */
final class StoreWriter {
    private static final long LOCK_WAIT_SECONDS = 5;

    /** A file lock belongs to the process, and closing any channel to the file can drop it. So threads queue here. */
    private static final Map<Path, ReentrantLock> LOCAL_LOCKS = new ConcurrentHashMap<>();

    private interface Locked {
        StoreContents apply(Path target) throws IOException;
    }

    private StoreWriter() {}

    /** Applies the change to what the file holds now, and returns the result. */
    static StoreContents update(Path file, Consumer<StoreContents> change) {
        return underLock(file, target -> {
            StoreContents contents = StoreReader.read(target);
            // A rename would get past the file's own permissions.
            if (Files.exists(target) && !Files.isWritable(target)) {
                throw new AccessDeniedException(target.toString());
            }
            if (contents.foreign()) {
                Path aside = Files.move(target, setAside(target));
                contents.comments.clear();
                contents.damage = target + " was not a plan store. It is now " + aside + ".";
            }
            change.accept(contents);
            replace(target, bytes(target, contents));
            return contents;
        });
    }

    static void delete(Path file) {
        if (Files.exists(file)) {
            underLock(file, target -> {
                Files.deleteIfExists(target);
                return new StoreContents();
            });
        }
    }

    /** Where a file goes that has the store's name but is none. A name that is taken may be a backup. */
    static Path setAside(Path file) {
        Path aside = sibling(file, ".bak");
        for (int number = 2; Files.exists(aside, LinkOption.NOFOLLOW_LINKS); number++) {
            aside = sibling(file, ".bak" + number);
        }
        return aside;
    }

    private static StoreContents underLock(Path file, Locked action) {
        // A pending interrupt would close the channels, and a program that is shutting down still wants its save.
        boolean interrupted = Thread.interrupted();
        try {
            Path target = resolved(file);
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(LOCK_WAIT_SECONDS);
            ReentrantLock local = LOCAL_LOCKS.computeIfAbsent(target, _ -> new ReentrantLock(true));
            if (!local.tryLock(LOCK_WAIT_SECONDS, TimeUnit.SECONDS)) {
                throw busy(file);
            }
            try (FileChannel lock =
                    FileChannel.open(sibling(target, ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                while (!tryLock(lock)) {
                    if (System.nanoTime() - deadline >= 0) {
                        throw busy(file);
                    }
                    Thread.sleep(5);
                }
                return action.apply(target);
            } finally {
                local.unlock();
            }
        } catch (InterruptedException e) {
            interrupted = true;
            throw new PlanException("Interrupted while waiting to write the plan store " + file + ".", e);
        } catch (IOException | UnsupportedOperationException e) {
            throw new PlanException(
                    "Cannot write the plan store %s: %s. Make room or allow writing there, or use another folder."
                            .formatted(file, FileFaults.reason(e)),
                    e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Follows links, so that the rename keeps them and all writers meet at one lock. */
    private static Path resolved(Path file) throws IOException {
        Path path = file.toAbsolutePath();
        // Link by link, because the last may point to a store that is yet to be made.
        for (int links = 0; links < 40 && Files.isSymbolicLink(path); links++) {
            path = path.resolveSibling(Files.readSymbolicLink(path));
        }
        Path folder = path.getParent();
        if (folder == null || Files.isDirectory(path)) {
            throw new PlanException("The plan store " + file + " is not a plain file. Move it away.");
        }
        return Files.createDirectories(folder).toRealPath().resolve(path.getFileName());
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false; // Held in this JVM, by a copy of this class in another loader.
        }
    }

    private static byte[] bytes(Path target, StoreContents contents) {
        String text = StoreFormat.text(contents);
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length > StoreFormat.MAX_BYTES
                || text.lines().count() > StoreFormat.MAX_LINES
                || contents.sections.size() > StoreFormat.MAX_SECTIONS) {
            throw new PlanException("The plan store " + target + " is full (" + StoreFormat.LIMITS
                    + "). Delete the sections of machines that no longer use it.");
        }
        return bytes;
    }

    private static void replace(Path target, byte[] bytes) throws IOException {
        // One name is enough under the lock, and what a killed writer left there does not pile up.
        Path temporary = sibling(target, ".tmp");
        Files.deleteIfExists(temporary);
        try {
            try (FileChannel out =
                    FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                ByteBuffer buffer = ByteBuffer.wrap(bytes);
                while (buffer.hasRemaining()) {
                    out.write(buffer);
                }
                out.force(true);
            }
            PosixFileAttributeView permissions = Files.getFileAttributeView(temporary, PosixFileAttributeView.class);
            if (permissions != null && Files.exists(target)) {
                permissions.setPermissions(Files.getPosixFilePermissions(target));
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private static Path sibling(Path file, String suffix) {
        return file.resolveSibling(file.getFileName() + suffix);
    }

    private static PlanException busy(Path file) {
        return new PlanException("Another writer has kept the plan store " + file + " locked for " + LOCK_WAIT_SECONDS
                + " seconds. Try again when it has finished.");
    }
}
