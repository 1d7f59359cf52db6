package dev.lungo.models.hub;

/** Follows downloads, one file after another, on the thread that asked for them. Cached files are not reported. */
@FunctionalInterface
public interface DownloadListener {
    /**
     * A resumed file starts above zero, and one that must start again goes back. {@code doneBytes} equals {@code
     * totalBytes} exactly once, when the file is verified and in place. An exception thrown here ends the download.
     */
    void progress(String file, long doneBytes, long totalBytes);
}
