package dev.lungo.app;

import dev.lungo.Reply;
import dev.lungo.ReplyStream;
import dev.lungo.tooling.JsonObject;
import java.time.Duration;
import java.util.Locale;

/** Prints a reply, and its timings beside it. */
final class Replies {
    private Replies() {}

    /** Prints each piece as it comes, and then a newline. A failed write cancels the reply. */
    static Reply stream(ReplyStream stream, Console console) {
        try (stream) {
            for (String piece : stream) {
                console.print(piece);
            }
            console.print("\n");
            Reply reply = stream.reply();
            console.note(timings(reply));
            return reply;
        }
    }

    static void printJson(Reply reply, Console console) {
        JsonObject timings = new JsonObject()
                .put("prefill_seconds", seconds(reply.timeToFirstToken()))
                .put("prefill_tokens_per_second", prefillRate(reply))
                .put("decode_seconds", seconds(reply.decodeTime()))
                .put("decode_tokens_per_second", decodeRate(reply))
                .put("drafted_tokens", reply.draftedTokens())
                .put("accepted_tokens", reply.acceptedTokens());
        console.println(new JsonObject()
                .put("text", reply.text())
                .put("tokens", reply.tokens())
                .put("prompt_tokens", reply.promptTokens())
                .put("finish_reason", reply.finishReason().name().toLowerCase(Locale.ROOT))
                .put("timings", timings)
                .toString());
        console.note(timings(reply));
    }

    private static String timings(Reply reply) {
        String ending = switch (reply.finishReason()) {
            case STOP, TOOL_CALLS -> "";
            case TIMEOUT -> "; out of time";
            case LENGTH -> "; cut off by --max-tokens or the context";
            case CANCELLED -> "; cancelled";
        };
        return "prompt: " + speed(reply.promptTokens().length, prefillRate(reply)) + "; reply: "
                + speed(reply.tokens().length, decodeRate(reply)) + ending;
    }

    private static String speed(int tokens, double perSecond) {
        String count = tokens + (tokens == 1 ? " token" : " tokens");
        return Double.isFinite(perSecond) ? count + Figures.format(" at %.1f/s", perSecond) : count;
    }

    private static double prefillRate(Reply reply) {
        return (reply.promptTokens().length - reply.cachedTokens()) / seconds(reply.timeToFirstToken());
    }

    /** The first token comes with the prompt, so fewer than two give no finite rate. */
    private static double decodeRate(Reply reply) {
        return (reply.tokens().length - 1) / seconds(reply.decodeTime());
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }
}
