package dev.lungo.runtime.plans;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Collects what the plan cache logs, and keeps it off the console. */
final class CapturedLog implements AutoCloseable {
    final List<String> warnings = new CopyOnWriteArrayList<>();
    final List<String> debug = new CopyOnWriteArrayList<>();

    private final Logger logger = Logger.getLogger("dev.lungo.runtime.plans");

    CapturedLog() {
        logger.setLevel(Level.ALL);
        logger.setFilter(entry -> {
            (entry.getLevel().equals(Level.WARNING) ? warnings : debug).add(entry.getMessage());
            return false;
        });
    }

    @Override
    public void close() {
        logger.setFilter(null);
        logger.setLevel(null);
    }
}
