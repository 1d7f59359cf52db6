package dev.lungo;

import static java.util.Objects.requireNonNull;

import dev.lungo.engine.Generation;
import dev.lungo.tooling.stream.Delta;
import java.time.Duration;
import java.util.List;

/** What a model wrote, and how long it took. */
public final class Reply {
    private final Generation.Result result;

    Reply(Generation.Result result) {
        this.result = result;
    }

    /** Without reasoning or tool calls, and without the stop string or end token that ended it. */
    public String text() {
        return result.text();
    }

    /** What the model thought before it answered. Empty for most models. */
    public String reasoning() {
        return result.content().reasoning();
    }

    /** Each has arguments that are valid under its tool's schema. A call that was cut off is left out. */
    public List<ToolCall> toolCalls() {
        List<Delta.Call> calls = result.content().calls();
        return calls.stream()
                .limit(calls.size() - (result.ending().withinCall() ? 1 : 0))
                .map(call -> ToolCall.of(requireNonNull(call.id()), requireNonNull(call.name()), call.arguments()))
                .toList();
    }

    /** This reply as a turn, for going on with the chat. */
    public Message message() {
        return Message.assistant(text(), toolCalls()).withReasoning(reasoning());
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

    /** How many of the {@link #promptTokens()} other calls had already computed. */
    public int cachedTokens() {
        return result.ending().cachedTokens();
    }

    /** From the start of the call's work to its first token, with any wait for other calls. */
    public Duration timeToFirstToken() {
        return Duration.ofNanos(result.ending().prefillNanos());
    }

    /** From the first of {@link #tokens()} to the last. */
    public Duration decodeTime() {
        return Duration.ofNanos(result.ending().decodeNanos());
    }

    /** How many tokens speculation guessed and had the model check. It depends on timing, so it varies between runs. */
    public int draftedTokens() {
        return result.ending().drafted();
    }

    /** How many of the {@link #draftedTokens()} were right. Each saved a step. */
    public int acceptedTokens() {
        return result.ending().accepted();
    }

    @Override
    public String toString() {
        return text();
    }
}
