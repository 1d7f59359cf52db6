package dev.lungo.runtime.executor;

/** Holds the logger, so that a program that logs nothing never pays for starting the logging system. */
final class Log {
    static final System.Logger LOGGER = System.getLogger("dev.lungo.runtime.executor");

    private Log() {}

    static void warn(String message, Throwable cause) {
        LOGGER.log(System.Logger.Level.WARNING, message, cause);
    }
}
