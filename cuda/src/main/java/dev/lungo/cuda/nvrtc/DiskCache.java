package dev.lungo.cuda.nvrtc;

import dev.lungo.cuda.link.Log;
import dev.lungo.runtime.files.FileFaults;
import dev.lungo.runtime.files.WholeFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what is slow to make, in files named by a hash of all that it depends on. A file starts with a hash of its
 * content, because NVIDIA's libraries may crash on a damaged one. Whatever goes wrong costs only the time to make it again.
 */
public final class DiskCache {
    private static final int HASH_BYTES = 32;
    private static final int MAX_FILE_BYTES = 64 << 20;

    private final @Nullable Path folder;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** @param folder null to keep nothing */
    public DiskCache(@Nullable Path folder) {
        this.folder = folder;
    }

    /** @param label starts the file's name, for whoever looks into the folder */
    public byte @Nullable [] read(String label, String key) {
        if (folder == null) {
            return null;
        }
        Path file = file(folder, label, key);
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > MAX_FILE_BYTES) {
                return null;
            }
            byte[] stored = Files.readAllBytes(file);
            byte[] content = Arrays.copyOfRange(stored, Math.min(HASH_BYTES, stored.length), stored.length);
            return Arrays.equals(Arrays.copyOf(stored, HASH_BYTES), hash(content)) ? content : null;
        } catch (IOException unreadable) {
            return null;
        }
    }

    public void write(String label, String key, byte[] content) {
        if (folder == null) {
            return;
        }
        try {
            Files.createDirectories(folder);
            WholeFile.replace(file(folder, label, key), out -> {
                out.write(hash(content));
                out.write(content);
            });
        } catch (IOException e) {
            if (!warned.getAndSet(true)) {
                Log.warn("GPU kernels cannot be kept in %s (%s), so every start compiles them."
                        .formatted(folder, FileFaults.reason(e)));
            }
        }
    }

    private static Path file(Path folder, String label, String key) {
        return folder.resolve(
                label + "-" + HexFormat.of().formatHex(hash(key.getBytes(StandardCharsets.UTF_8)), 0, 16));
    }

    private static byte[] hash(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256.", e);
        }
    }
}
