package dev.lungo.runtime.plans;

/** Holds the logger, so that a program that logs nothing never pays for starting the logging system. */
final class Log {
    private static final System.Logger LOGGER = System.getLogger("dev.lungo.runtime.plans");

    private Log() {}

    static void warning(String message) {
        LOGGER.log(System.Logger.Level.WARNING, message);
    }

    static void debug(String message) {
        LOGGER.log(System.Logger.Level.DEBUG, message);
    }
}
