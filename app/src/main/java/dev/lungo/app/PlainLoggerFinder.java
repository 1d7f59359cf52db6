package dev.lungo.app;

import dev.lungo.runtime.files.FileFaults;
import java.text.MessageFormat;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Prints each message that a library logs as one line on standard error, and each warning only once. */
public final class PlainLoggerFinder extends System.LoggerFinder {
    private static final int MAX_REMEMBERED = 256;

    /** Ranks and models in one process each meet the same trouble, such as a plan store that cannot be written. */
    private static final Set<String> WARNINGS = ConcurrentHashMap.newKeySet();

    private static volatile boolean verbose;

    /** For the service loader. */
    public PlainLoggerFinder() {}

    static void setVerbose(boolean on) {
        verbose = on;
    }

    @Override
    public System.Logger getLogger(String name, Module module) {
        return new PlainLogger(name);
    }

    private static boolean isRepeated(String warning) {
        return WARNINGS.size() < MAX_REMEMBERED ? !WARNINGS.add(warning) : WARNINGS.contains(warning);
    }

    private record PlainLogger(String name) implements System.Logger {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public boolean isLoggable(Level level) {
            // The JDK's own debug messages could show a request's token.
            Level least = !name.startsWith("dev.lungo") ? Level.WARNING : verbose ? Level.DEBUG : Level.INFO;
            return level != Level.OFF && level.getSeverity() >= least.getSeverity();
        }

        @Override
        public void log(
                Level level, @Nullable ResourceBundle bundle, @Nullable String message, @Nullable Throwable cause) {
            if (!isLoggable(level)) {
                return;
            }
            String text = cause == null ? String.valueOf(message) : message + " (" + FileFaults.reason(cause) + ")";
            if (level == Level.WARNING && isRepeated(text)) {
                return;
            }
            System.err.println("lungo: " + level.getName().toLowerCase(Locale.ROOT) + ": " + Printable.line(text));
            if (verbose && cause != null) {
                System.err.println(Printable.text(Errors.stackTrace(cause)));
            }
        }

        @Override
        public void log(Level level, @Nullable ResourceBundle bundle, @Nullable String format, Object... values) {
            if (isLoggable(level)) {
                boolean plain = format == null || values == null || values.length == 0;
                log(level, bundle, plain ? format : MessageFormat.format(format, values), (Throwable) null);
            }
        }
    }
}
