package dev.lungo.models.hub;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One repository's place in the standard cache. Whatever is written appears whole, by a rename, or not at all. */
final class RepoCache {
    private static final int MAX_REF_BYTES = 100;

    private final Path folder;
    private final Path locks;

    RepoCache(Path root, String repository) {
        String name = "models--" + repository.replace("/", "--");
        this.folder = root.resolve(name);
        this.locks = root.resolve(".locks").resolve(name);
    }

    /** The snapshot that {@code refs/main} names, if any. */
    @Nullable
    Snapshot current() {
        String commit = currentCommit();
        return commit == null ? null : snapshot(commit, listing(commit));
    }

    private @Nullable String currentCommit() {
        try {
            String commit = Files.size(ref()) > MAX_REF_BYTES
                    ? ""
                    : Files.readString(ref()).strip();
            return RepoFile.isSha1(commit) ? commit : null;
        } catch (IOException e) {
            return null;
        }
    }

    void setCurrent(String commit) throws IOException {
        if (!commit.equals(currentCommit())) {
            write(ref(), commit);
        }
    }

    Snapshot snapshot(String commit, @Nullable Listing listing) {
        return new Snapshot(
                folder.resolve("snapshots").resolve(commit),
                folder.resolve(".no_exist").resolve(commit),
                listing);
    }

    @Nullable
    Listing listing(String commit) {
        return Listing.read(listingFile(commit));
    }

    void save(String commit, Listing listing) throws IOException {
        if (!listing.equals(listing(commit))) {
            write(listingFile(commit), listing.toJson());
        }
    }

    Path blob(RepoFile file) {
        return folder.resolve("blobs").resolve(file.blob());
    }

    boolean hasBlob(RepoFile file) {
        return Snapshot.hasSize(blob(file), file.size());
    }

    /** Not Python's {@code HASH.incomplete}: on Linux its kind of lock and Java's do not exclude each other. */
    Path partial(RepoFile file) {
        return folder.resolve("blobs").resolve(file.blob() + ".lungo.incomplete");
    }

    Path lock(RepoFile file) {
        return locks.resolve(file.blob() + ".lock");
    }

    /** Puts a finished blob into a snapshot, by a relative link so that the cache can be moved. */
    void link(Snapshot snapshot, RepoFile file) throws IOException {
        Path target = snapshot.file(file.path());
        Path parent = Files.createDirectories(target.resolveSibling(""));
        Path staged = staged();
        try {
            try {
                Files.createSymbolicLink(staged, parent.relativize(blob(file)));
            } catch (FileSystemException | UnsupportedOperationException noSymbolicLinks) {
                linkHardOrCopy(staged, blob(file));
            }
            Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(staged);
        }
    }

    private static void linkHardOrCopy(Path link, Path blob) throws IOException {
        try {
            Files.createLink(link, blob);
        } catch (FileSystemException | UnsupportedOperationException noHardLinks) {
            Files.copy(blob, link);
        }
    }

    private void write(Path target, String text) throws IOException {
        Files.createDirectories(target.resolveSibling(""));
        Path staged = staged();
        try {
            Files.writeString(staged, text, StandardCharsets.UTF_8);
            Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(staged);
        }
    }

    /** Under {@code blobs}, because a leftover in {@code refs} or a snapshot would be taken for the real thing. */
    private Path staged() throws IOException {
        return Files.createDirectories(folder.resolve("blobs")).resolve(UUID.randomUUID() + ".incomplete");
    }

    private Path ref() {
        return folder.resolve("refs").resolve("main");
    }

    private Path listingFile(String commit) {
        return folder.resolve("trees").resolve(commit + ".json");
    }
}
