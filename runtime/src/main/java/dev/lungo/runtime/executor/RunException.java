package dev.lungo.runtime.executor;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Why a run was aborted: the first thing that went wrong. Later failures are attached as suppressed exceptions. */
public final class RunException extends RuntimeException {
    /** More may be added. */
    public enum Reason {
        THUNK_FAILED,
        CANCELLED,
        DEADLINE_EXCEEDED
    }

    private final Reason reason;
    private final @Nullable String thunkName;
    private final transient @Nullable StallReport stallReport;

    private RunException(
            Reason reason,
            String message,
            @Nullable Throwable cause,
            @Nullable String thunkName,
            @Nullable StallReport stallReport) {
        super(message, cause);
        this.reason = reason;
        this.thunkName = thunkName;
        this.stallReport = stallReport;
    }

    static RunException thunkFailed(String name, String kind, Throwable cause) {
        String detail = cause.getMessage() != null ? cause.getMessage() : cause.toString();
        String message = "Thunk %s (%s) failed: %s".formatted(name, kind, detail);
        return new RunException(Reason.THUNK_FAILED, message, cause, name, null);
    }

    static RunException cancelled(StallReport report) {
        return new RunException(Reason.CANCELLED, "The run was cancelled. " + report.summary(), null, null, report);
    }

    static RunException deadlineExceeded(Duration deadline, StallReport report) {
        String message = "The run passed its deadline of %d ms. %s".formatted(deadline.toMillis(), report.summary());
        return new RunException(Reason.DEADLINE_EXCEEDED, message, null, null, report);
    }

    public Reason reason() {
        return reason;
    }

    /** The thunk that failed, or null for the other reasons. */
    public @Nullable String thunkName() {
        return thunkName;
    }

    /** Where the run stood when it was cancelled or passed its deadline; null if a thunk failed. */
    public @Nullable StallReport stallReport() {
        return stallReport;
    }
}
