package dev.lungo.runtime.executor;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Collects what the executor logs, and keeps it off the console. */
final class CapturedLog implements AutoCloseable {
    final List<String> messages = new CopyOnWriteArrayList<>();
    final CountDownLatch firstMessage = new CountDownLatch(1);

    private final Logger logger = Logger.getLogger("dev.lungo.runtime.executor");

    CapturedLog() {
        logger.setLevel(Level.ALL);
        logger.setFilter(entry -> {
            messages.add(entry.getMessage());
            firstMessage.countDown();
            return false;
        });
    }

    @Override
    public void close() {
        logger.setFilter(null);
        logger.setLevel(null);
    }
}
