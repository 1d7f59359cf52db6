package dev.lungo.text.stream;

import dev.lungo.text.tokenizer.Tokenizer;
import java.util.List;

/**
 * Turns generated tokens into text as they arrive. The pieces never split a character and never show the beginning of
 * a stop string; joined, they are the text of the tokens, less special tokens, up to the first stop string. One reply
 * and one thread at a time.
 */
public final class TextStream {
    private final Tokenizer tokenizer;
    private final Utf8Assembler characters = new Utf8Assembler();
    private final StopFilter stops;
    private boolean dropLeadingSpace;

    /** @param continuesText whether the tokens go on from earlier text, so that a leading space is a real one */
    public TextStream(Tokenizer tokenizer, List<String> stopStrings, boolean continuesText) {
        this.tokenizer = tokenizer;
        this.stops = new StopFilter(stopStrings);
        this.dropLeadingSpace = !continuesText && tokenizer.dropsLeadingSpace();
    }

    /** Returns the text that is now safe to show, which may be none. After a stop string it is always none. */
    public String accept(int token) {
        if (stopped() || tokenizer.isSpecial(token)) {
            return "";
        }
        String text = characters.accept(tokenizer.bytes(token));
        if (dropLeadingSpace && !text.isEmpty()) {
            dropLeadingSpace = false;
            text = text.startsWith(" ") ? text.substring(1) : text;
        }
        return stops.accept(text);
    }

    /** Whether a stop string has appeared. */
    public boolean stopped() {
        return stops.stopped();
    }

    /** Returns what was held back. A character that was never completed becomes U+FFFD, as it does unstreamed. */
    public String finish() {
        return stops.accept(characters.finish()) + stops.finish();
    }
}
