package dev.lungo.cuda.link;

/** The back end's logger, which is looked up only when there is something to say. */
public final class Log {
    private Log() {}

    public static void warn(String message) {
        logger().log(System.Logger.Level.WARNING, message);
    }

    public static void debug(String message) {
        logger().log(System.Logger.Level.DEBUG, message);
    }

    private static System.Logger logger() {
        return System.getLogger("dev.lungo.cuda");
    }
}
