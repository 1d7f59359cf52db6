package dev.lungo.models.hub;

import java.time.Duration;

/** Counts failures in a row, and pauses longer after each. */
final class Retry {
    static final int ATTEMPTS = 6;
    static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    /** The hub counts requests over five minutes, so it never has reason to ask for more. */
    static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    interface Sleeper {
        void sleep(Duration pause) throws InterruptedException;
    }

    /** A fault of the network or the server that may pass. */
    static final class Failure extends Exception {
        private final Duration askedPause;
        private final int attempts;

        Failure(String message) {
            this(message, Duration.ZERO, ATTEMPTS);
        }

        Failure(String message, Duration askedPause, int attempts) {
            super(message);
            this.askedPause = askedPause;
            this.attempts = attempts;
        }
    }

    private final Sleeper sleeper;
    private final String task;
    private int failures;

    /** @param task completes "Could not ..." */
    Retry(Sleeper sleeper, String task) {
        this.sleeper = sleeper;
        this.task = task;
    }

    /** Returns when it is time for the next attempt, or throws if there should be none. */
    void after(Failure failure) throws InterruptedException {
        Duration backOff = FIRST_PAUSE.multipliedBy(1L << failures++);
        if (failure.askedPause.compareTo(LONGEST_PAUSE) > 0) {
            throw new HubException.Unreachable("Could not %s: %s. It asks for a pause: try again in %d minutes."
                    .formatted(task, failure.getMessage(), failure.askedPause.toMinutes()));
        }
        if (failures >= failure.attempts) {
            throw new HubException.Unreachable(
                    "Could not %s: %s.\nCheck the network, HTTPS_PROXY and HF_ENDPOINT, then try again; downloads resume."
                            .formatted(task, failure.getMessage()));
        }
        Duration pause = failure.askedPause.compareTo(backOff) > 0 ? failure.askedPause : backOff;
        System.Logger.Level level = pause.toSeconds() >= 10 ? System.Logger.Level.WARNING : System.Logger.Level.DEBUG;
        System.getLogger(Hub.class.getName())
                .log(
                        level,
                        "Could not %s: %s. Trying again in %d s."
                                .formatted(task, failure.getMessage(), pause.toSeconds()));
        sleeper.sleep(pause);
    }

    /** A long download may break many times, as long as it keeps advancing. */
    void advanced() {
        failures = 0;
    }
}
