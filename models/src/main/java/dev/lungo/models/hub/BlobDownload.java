package dev.lungo.models.hub;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Brings one file into {@code blobs}. It gets its final name only after its checksum is right and it is on disk. */
final class BlobDownload {
    private static final int LOCK_POLL_MILLIS = 100;
    private static final int READ_BYTES = 1 << 18;
    /** The first mismatch may come from an old partial file; a second is the server's. */
    private static final int CHECKSUM_ATTEMPTS = 2;

    private final RemoteRepo remote;
    private final RepoCache cache;
    private final String commit;
    private final RepoFile file;
    private final DownloadListener listener;
    private final String shownName;
    private final MessageDigest digest;
    /** The bytes that are in the partial file and in the digest. */
    private long doneBytes;

    BlobDownload(RemoteRepo remote, RepoCache cache, String commit, RepoFile file, DownloadListener listener) {
        this.remote = remote;
        this.cache = cache;
        this.commit = commit;
        this.file = file;
        this.listener = listener;
        this.shownName = HubException.printable(file.path());
        try {
            this.digest = MessageDigest.getInstance(file.sha256() != null ? "SHA-256" : "SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM must offer SHA-1 and SHA-256.", e);
        }
    }

    /** @throws IOException only for faults of the cache's disk */
    void run() throws IOException, InterruptedException {
        try (BlobLock _ = awaitLock()) {
            if (!cache.hasBlob(file)) {
                download();
            }
        }
        listener.progress(shownName, file.size(), file.size());
    }

    /** While another download holds the lock, its progress is shown as ours. */
    private BlobLock awaitLock() throws IOException, InterruptedException {
        while (true) {
            BlobLock lock = BlobLock.tryAcquire(cache.lock(file));
            if (lock != null) {
                return lock;
            }
            report(cache.partial(file).toFile().length());
            Thread.sleep(LOCK_POLL_MILLIS);
        }
    }

    private void download() throws IOException, InterruptedException {
        Path partial = cache.partial(file);
        Files.createDirectories(partial.resolveSibling(""));
        for (int attempt = 0; attempt < CHECKSUM_ATTEMPTS; attempt++) {
            if (fill(partial)) {
                Files.move(partial, cache.blob(file), StandardCopyOption.ATOMIC_MOVE);
                return;
            }
            Files.delete(partial);
        }
        throw new HubException(("%s arrived twice with the wrong checksum and was thrown away.\n"
                        + "Something alters it on the way: check HF_ENDPOINT and any proxy.")
                .formatted(shownName));
    }

    /** Completes the partial file, and tells whether it is right. */
    private boolean fill(Path partial) throws IOException, InterruptedException {
        try (FileChannel channel = FileChannel.open(
                partial, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            hashWhatIsThere(channel);
            report(doneBytes);
            Retry retry = remote.retry("download " + shownName);
            long furthest = doneBytes;
            while (doneBytes < file.size()) {
                try {
                    receive(channel);
                } catch (Retry.Failure failure) {
                    if (doneBytes > furthest) {
                        furthest = doneBytes;
                        retry.advanced();
                    }
                    retry.after(failure);
                }
            }
            channel.force(false);
            return doneBytes == file.size()
                    && HexFormat.of().formatHex(digest.digest()).equals(file.blob());
        }
    }

    private void hashWhatIsThere(FileChannel channel) throws IOException {
        resetDigest();
        ByteBuffer buffer = ByteBuffer.allocate(READ_BYTES);
        while (doneBytes <= file.size() && channel.read(buffer.clear()) > 0) {
            doneBytes += buffer.flip().remaining();
            digest.update(buffer);
        }
    }

    private void receive(FileChannel channel) throws Retry.Failure, IOException, InterruptedException {
        try (Response response = remote.open(commit, file, doneBytes)) {
            boolean resumed =
                    response.status() == 206 && response.header("Content-Range").startsWith("bytes " + doneBytes + "-");
            if (!resumed) {
                channel.truncate(0);
                resetDigest();
                if (response.status() != 200) {
                    throw new Retry.Failure(response.uri().getHost() + " did not send the part asked for");
                }
            }
            for (List<ByteBuffer> piece = response.next(); piece != null; piece = response.next()) {
                for (ByteBuffer buffer : piece) {
                    doneBytes += buffer.remaining();
                    if (doneBytes > file.size()) {
                        return; // Longer than listed, so wrong, and it might never end.
                    }
                    digest.update(buffer.duplicate());
                    while (buffer.hasRemaining()) {
                        channel.write(buffer);
                    }
                }
                report(doneBytes);
            }
            if (doneBytes < file.size()) {
                throw new Retry.Failure(response.uri().getHost() + " ended the file early");
            }
        }
    }

    private void resetDigest() {
        doneBytes = 0;
        digest.reset();
        if (file.sha256() == null) {
            // Git hashes a header before the content.
            digest.update(("blob " + file.size() + "\0").getBytes(StandardCharsets.US_ASCII));
        }
    }

    private void report(long bytes) {
        if (bytes < file.size()) {
            listener.progress(shownName, bytes, file.size());
        }
    }
}
