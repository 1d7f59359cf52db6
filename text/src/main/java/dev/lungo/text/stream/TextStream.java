package dev.lungo.text.stream;

import dev.lungo.text.tokenizer.Tokenizer;
import java.util.Set;

/**
 * Turns generated tokens into text as they arrive. The pieces never split a character; joined, they are the text of the
 * tokens, less special tokens. One reply and one thread at a time.
 */
public final class TextStream {
    private final Tokenizer tokenizer;
    private final Set<Integer> markers;
    private final Utf8Assembler characters = new Utf8Assembler();
    private boolean dropLeadingSpace;

    /**
     * @param markers the special tokens that are kept, as their spelling
     * @param continuesText whether the tokens go on from earlier text, so that a leading space is a real one
     */
    public TextStream(Tokenizer tokenizer, Set<Integer> markers, boolean continuesText) {
        this.tokenizer = tokenizer;
        this.markers = markers;
        this.dropLeadingSpace = !continuesText && tokenizer.dropsLeadingSpace();
    }

    /** Returns the text that is now whole, which may be none. */
    public String accept(int token) {
        if (tokenizer.isSpecial(token) && !markers.contains(token)) {
            return "";
        }
        String text = characters.accept(tokenizer.bytes(token));
        if (dropLeadingSpace && !text.isEmpty()) {
            dropLeadingSpace = false;
            text = text.startsWith(" ") ? text.substring(1) : text;
        }
        return text;
    }

    /** Returns what was held back. A character that was never completed becomes U+FFFD, as it does unstreamed. */
    public String finish() {
        return characters.finish();
    }
}
