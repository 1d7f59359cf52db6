package dev.lungo.app.server;

import dev.lungo.app.server.api.ApiException;

/** Bounds the heap that large requests hold together, in bytes of their text. Thread-safe. */
final class HeapBudget {
    /** So that large requests cannot lock small ones out. */
    private static final int FREE_BYTES = 64 << 10;

    private static final int HEAP_PER_BYTE = 8;

    private final long limitBytes;
    private long heldBytes;

    /** Parsed JSON can take many times the room of its text. */
    HeapBudget() {
        this(Math.clamp(Runtime.getRuntime().maxMemory() / 32, 2L * Bodies.MAX_BYTES, 256 << 20));
    }

    HeapBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    Share open() {
        return new Share();
    }

    /** One request's part. */
    final class Share {
        private long ownBytes;
        private boolean released;

        /** @throws ApiException with status 429 if there is no room */
        void add(long bytes) {
            synchronized (HeapBudget.this) {
                long more = released ? 0 : charge(ownBytes + bytes) - charge(ownBytes);
                if (heldBytes + more > limitBytes) {
                    throw new ApiException(
                            429, "queue_full", "Too many large requests are in progress. Try again later.");
                }
                heldBytes += more;
                ownBytes += bytes;
            }
        }

        /** For what is no longer text. */
        void addHeap(long bytes) {
            add(bytes / HEAP_PER_BYTE);
        }

        void release() {
            synchronized (HeapBudget.this) {
                heldBytes -= released ? 0 : charge(ownBytes);
                released = true;
            }
        }
    }

    private static long charge(long bytes) {
        return Math.max(0, bytes - FREE_BYTES);
    }
}
