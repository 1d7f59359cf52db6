package dev.lungo.engine;

import dev.lungo.text.constraint.TokenMasks;
import dev.lungo.text.reply.ReplyForm;
import dev.lungo.text.stream.StopStrings;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A prompt's tokens, with all that is needed to read and steer replies to it.
 *
 * @param markers the special tokens that its form reads as text
 * @param masks null if the reply is free
 * @param continuesText whether the reply goes on from the prompt's text, and so keeps a leading space
 */
public record Prompt(
        int[] tokens,
        ReplyForm form,
        Set<Integer> markers,
        @Nullable TokenMasks masks,
        StopStrings stops,
        boolean continuesText,
        boolean followsTool) {
    public Prompt withTokens(int[] others) {
        return new Prompt(others, form, markers, masks, stops, continuesText, followsTool);
    }

    Prompt followingTool() {
        return new Prompt(tokens, form, markers, masks, stops, continuesText, true);
    }
}
