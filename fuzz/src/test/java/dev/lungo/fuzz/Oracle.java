package dev.lungo.fuzz;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import tools.jackson.core.JacksonException;

/** Allows a parser two outcomes: a result, or one of its own errors that names a cause. */
public final class Oracle {
    public interface Attempt {
        void run() throws IOException;
    }

    /** How the JDK words a bug. In a message, they show one whose exception was dropped. */
    private static final Pattern WORDS_OF_A_BUG = Pattern.compile(
            "java\\.(lang|util)\\.\\w+(Exception|Error)|For input string|out of bounds for length|No enum constant"
                    + "|Cannot invoke \"|cannot be cast to|(integer|long) overflow|/ by zero|^null$");

    private final List<Class<? extends RuntimeException>> namedErrors;

    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public Oracle(Class<? extends RuntimeException>... namedErrors) {
        this.namedErrors = List.of(namedErrors);
    }

    /** False for a named error. Anything else that is thrown goes on, as a fault. */
    public boolean accepts(Attempt attempt) throws IOException {
        try {
            attempt.run();
            return true;
        } catch (RuntimeException e) {
            if (namedErrors.stream().noneMatch(type -> type.isInstance(e))) {
                throw e;
            }
            requireNamed(e);
            return false;
        }
    }

    public static void require(boolean promise, String otherwise) {
        if (!promise) {
            throw new AssertionError(otherwise);
        }
    }

    private static void requireNamed(RuntimeException error) {
        for (Throwable cause = error; cause != null && !isLibrarysRefusal(cause); cause = cause.getCause()) {
            if (!isDeliberate(cause)) {
                throw new AssertionError("An error stands for a bug.", error);
            }
        }
        String message = error.getMessage();
        if (message == null
                || message.isBlank()
                || WORDS_OF_A_BUG.matcher(message).find()) {
            throw new AssertionError("An error names no cause.", error);
        }
    }

    /** These are how the JDK and Jackson say that their input is bad. */
    private static boolean isLibrarysRefusal(Throwable cause) {
        return cause instanceof JacksonException
                || cause instanceof IOException
                || cause instanceof PatternSyntaxException;
    }

    /** The JDK throws IllegalArgumentException too, so one counts only if Lungo made it. */
    private static boolean isDeliberate(Throwable cause) {
        StackTraceElement[] stack = cause.getStackTrace();
        return cause.getClass().getName().startsWith("dev.lungo.")
                || (cause.getClass() == IllegalArgumentException.class
                        && stack.length > 0
                        && stack[0].getClassName().startsWith("dev.lungo."));
    }
}
