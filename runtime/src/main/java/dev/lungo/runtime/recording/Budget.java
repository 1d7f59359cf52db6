package dev.lungo.runtime.recording;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** One cap on all of a capture's records, the host's and the devices' alike. */
public final class Budget {
    private final long limitBytes;
    private final Runnable onExhausted;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicBoolean exhausted = new AtomicBoolean();

    /** @param onExhausted runs once, on a thread that is recording, so it must not wait */
    public Budget(long limitBytes, Runnable onExhausted) {
        this.limitBytes = limitBytes;
        this.onExhausted = onExhausted;
    }

    public long limitBytes() {
        return limitBytes;
    }

    public boolean reserve(long bytes) {
        if (!exhausted.get() && bytes <= limitBytes && usedBytes.addAndGet(bytes) <= limitBytes) {
            return true;
        }
        exhaust();
        return false;
    }

    public void release(long bytes) {
        usedBytes.addAndGet(-bytes);
    }

    void exhaust() {
        if (exhausted.compareAndSet(false, true)) {
            onExhausted.run();
        }
    }
}
