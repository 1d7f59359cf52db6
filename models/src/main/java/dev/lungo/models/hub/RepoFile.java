package dev.lungo.models.hub;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One file of a repository. Its path and hashes become names on disk, so an instance exists only if they are harmless.
 *
 * @param gitSha1 the Git object id, which for an LFS file is that of its pointer
 * @param sha256 the content's hash, for an LFS file
 * @param xetHash unused here, but kept in the cached listing for {@code huggingface_hub}
 */
record RepoFile(
        String path,
        long size,
        String gitSha1,
        @Nullable String sha256,
        @Nullable String xetHash) {
    private static final Pattern HEX = Pattern.compile("[0-9a-f]+");

    RepoFile {
        if (!staysInside(path)) {
            throw new IllegalArgumentException("the file name %s leads out of the repository".formatted(path));
        }
        if (size < 0 || !isSha1(gitSha1) || !isSha256OrNull(sha256) || !isSha256OrNull(xetHash)) {
            throw new IllegalArgumentException("%s has a malformed size or hash".formatted(path));
        }
    }

    /** Takes values straight from JSON. */
    static RepoFile of(
            @Nullable Object path,
            @Nullable Object size,
            @Nullable Object gitSha1,
            @Nullable Object sha256,
            @Nullable Object xetHash) {
        if (path instanceof String name && size instanceof Long bytes && gitSha1 instanceof String id) {
            String xet = xetHash instanceof String hash && isSha256OrNull(hash) ? hash : null;
            return new RepoFile(name, bytes, id, sha256 == null ? null : sha256.toString(), xet);
        }
        throw new IllegalArgumentException("a file lacks its name, size or hash");
    }

    /** The hash that the content must have, which is also its name under {@code blobs}. */
    String blob() {
        return sha256 != null ? sha256 : gitSha1;
    }

    static boolean isSha1(String text) {
        return text.length() == 40 && HEX.matcher(text).matches();
    }

    private static boolean isSha256OrNull(@Nullable String text) {
        return text == null || (text.length() == 64 && HEX.matcher(text).matches());
    }

    private static boolean staysInside(String path) {
        for (String part : path.replace('\\', '/').split("/", -1)) {
            if (part.isEmpty() || part.equals(".") || part.equals("..") || part.indexOf(0) >= 0) {
                return false;
            }
        }
        return path.indexOf(':') != 1; // a drive letter
    }
}
