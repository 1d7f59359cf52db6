package dev.lungo.cuda.driver;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs work that needs a {@link Context} on a thread that can hold one. */
public final class PlatformThread {
    private PlatformThread() {}

    /**
     * Always on a new thread, so that a caller who uses CUDA too keeps its own context. Waits through interrupts, and
     * throws what the work threw.
     */
    public static <T> T call(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(
                            work,
                            task -> Thread.ofPlatform()
                                    .name("lungo-cuda")
                                    .daemon()
                                    .start(task))
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            throw e;
        }
    }
}
