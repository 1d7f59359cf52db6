package dev.lungo;

import dev.lungo.engine.Generation;
import java.time.Duration;

/** What a model wrote, and how long it took. */
public final class Reply {
    private final Generation.Result result;

    Reply(Generation.Result result) {
        this.result = result;
    }

    /** Without the stop string or end token that ended it. */
    public String text() {
        return result.text();
    }

    public FinishReason finishReason() {
        return result.reason();
    }

    /** The ids that the model wrote: those of a stop string are included, an end token is not. */
    public int[] tokens() {
        return result.tokens().clone();
    }

    public int[] promptTokens() {
        return result.prompt().clone();
    }

    /** From the start of the call's work to its first token, with any wait for other calls. */
    public Duration timeToFirstToken() {
        return Duration.ofNanos(result.prefillNanos());
    }

    /** From the first of {@link #tokens()} to the last. */
    public Duration decodeTime() {
        return Duration.ofNanos(result.decodeNanos());
    }

    /** How many tokens speculation guessed and had the model check. It depends on timing, so it varies between runs. */
    public int draftedTokens() {
        return result.drafted();
    }

    /** How many of the {@link #draftedTokens()} were right. Each saved a step. */
    public int acceptedTokens() {
        return result.accepted();
    }

    @Override
    public String toString() {
        return text();
    }
}
