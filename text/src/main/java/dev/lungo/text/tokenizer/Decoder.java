package dev.lungo.text.tokenizer;

import java.nio.charset.StandardCharsets;
import java.util.BitSet;

/**
 * Gives each token its bytes whatever its neighbours are, which streaming relies on.
 *
 * @param verbatim the ids whose spelling is plain text already
 */
record Decoder(Spelling spelling, BitSet verbatim, boolean dropsLeadingSpace) {
    interface Spelling {
        byte[] bytes(String token);
    }

    /** SentencePiece's spelling, in which {@code space} stands for a space. */
    static Spelling pieces(String space, boolean byteFallback) {
        return token -> {
            int value = byteFallback ? ByteTokens.byteOf(token) : -1;
            return value >= 0
                    ? new byte[] {(byte) value}
                    : token.replace(space, " ").getBytes(StandardCharsets.UTF_8);
        };
    }

    byte[] bytes(int id, String token) {
        return verbatim.get(id) ? token.getBytes(StandardCharsets.UTF_8) : spelling.bytes(token);
    }
}
