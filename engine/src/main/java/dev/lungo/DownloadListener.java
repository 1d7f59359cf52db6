package dev.lungo;

/** Follows a model's download, one file after another, on the thread that is loading it. */
@FunctionalInterface
public interface DownloadListener {
    /** Called with {@code doneBytes == totalBytes} once per file, after its checksum has passed. */
    void progress(String file, long doneBytes, long totalBytes);
}
