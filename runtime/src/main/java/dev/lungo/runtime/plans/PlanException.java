package dev.lungo.runtime.plans;

import org.jspecify.annotations.Nullable;

/** No plan can be given, or the store cannot be used as asked. The message names the cause and the remedy. */
public final class PlanException extends RuntimeException {
    PlanException(String message) {
        super(message);
    }

    PlanException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
