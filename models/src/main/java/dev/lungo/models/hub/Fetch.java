package dev.lungo.models.hub;

import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Completes the snapshot of a repository's latest commit. All use of the network starts here. */
final class Fetch {
    private final Path root;
    private final ModelName name;
    private final RepoCache cache;
    private final RemoteRepo remote;
    private final DownloadListener listener;

    private Fetch(Path root, ModelName name, RemoteRepo remote, DownloadListener listener) {
        this.root = root;
        this.name = name;
        this.cache = new RepoCache(root, name.repository());
        this.remote = remote;
        this.listener = listener;
    }

    static Path latest(
            Environment environment, Retry.Sleeper sleeper, ModelName name, Need need, DownloadListener listener) {
        Path root = environment.cache();
        try (Transport transport = new Transport(environment)) {
            return new Fetch(root, name, new RemoteRepo(transport, sleeper, name.repository()), listener).run(need);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted(name, e);
        } catch (IOException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw interrupted(name, e);
            }
            throw new HubException(
                    "Cannot write to the model cache %s: %s.\nMake room or allow writing there, or set HF_HUB_CACHE to another folder."
                            .formatted(root, HubException.printable(FileFaults.reason(e))),
                    e);
        }
    }

    private Path run(Need need) throws IOException, InterruptedException {
        String commit = remote.latestCommit();
        Listing known = cache.listing(commit);
        Listing listing = known != null ? known : remote.listing(commit);
        Snapshot snapshot = cache.snapshot(commit, listing);
        Selection selection = Selection.of(name, need, listing.files().keySet(), snapshot);
        fetch(commit, listing, snapshot, selection);
        // An index that has just arrived adds its shards.
        selection = Selection.of(name, need, listing.files().keySet(), snapshot);
        fetch(commit, listing, snapshot, selection);
        carryOver(listing, snapshot);
        cache.save(commit, listing);
        // Last, so that an update which fails leaves the earlier revision in use.
        cache.setCurrent(commit);
        return selection.location(snapshot);
    }

    private void fetch(String commit, Listing listing, Snapshot snapshot, Selection selection)
            throws IOException, InterruptedException {
        List<RepoFile> files = new ArrayList<>();
        for (String path : snapshot.missing(selection)) {
            RepoFile file = listing.files().get(path);
            if (file == null) {
                throw new HubException(
                        "%s lacks its part %s. The upload may be unfinished: try later, or use another copy."
                                .formatted(name, HubException.printable(path)));
            }
            files.add(file);
        }
        checkRoom(files);
        for (RepoFile file : files) {
            if (!cache.hasBlob(file)) {
                new BlobDownload(remote, cache, commit, file, listener).run();
            }
            cache.link(snapshot, file);
        }
    }

    /** Keeps the other quantisations of the earlier revision usable offline, where the new one did not change them. */
    private void carryOver(Listing listing, Snapshot snapshot) throws IOException {
        Snapshot earlier = cache.current();
        if (earlier == null || earlier.folder().equals(snapshot.folder())) {
            return;
        }
        try {
            for (String path : earlier.present()) {
                RepoFile file = listing.files().get(path);
                if (file != null && cache.hasBlob(file) && !snapshot.has(path)) {
                    cache.link(snapshot, file);
                }
            }
        } catch (UncheckedIOException e) {
            throw new IOException(e);
        }
    }

    private void checkRoom(List<RepoFile> files) throws IOException {
        double neededBytes = 0; // Sizes come from the server, and their sum must not wrap.
        for (RepoFile file : files) {
            // In this order, because another download may be renaming the partial file to the blob.
            long partialBytes = cache.partial(file).toFile().length();
            neededBytes += cache.hasBlob(file) ? 0 : Math.max(0, file.size() - partialBytes);
        }
        if (neededBytes == 0) {
            return;
        }
        var disk = Files.createDirectories(root).toFile();
        long freeBytes = disk.getUsableSpace();
        // Some network file systems report no size at all.
        if (disk.getTotalSpace() > 0 && neededBytes > freeBytes) {
            throw new HubException(String.format(
                    Locale.ROOT,
                    "%s needs %,.0f MB more, but the disk of %s has %,.0f MB free.\nMake room, or set HF_HUB_CACHE to another folder.",
                    name,
                    Math.ceil(neededBytes / 1e6),
                    root,
                    Math.floor(freeBytes / 1e6)));
        }
    }

    private static HubException interrupted(ModelName name, Exception cause) {
        return new HubException("The download of %s was interrupted. Ask again to resume it.".formatted(name), cause);
    }
}
