package dev.lungo.text.stream;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Decodes UTF-8 that arrives in pieces, holding back a character until all of its bytes are there. */
final class Utf8Assembler {
    private static final byte[] NOTHING = {};

    private byte[] held = NOTHING;

    String accept(byte[] piece) {
        byte[] bytes = Arrays.copyOf(held, held.length + piece.length);
        System.arraycopy(piece, 0, bytes, held.length, piece.length);
        int whole = endOfWholeCharacters(bytes);
        held = Arrays.copyOfRange(bytes, whole, bytes.length);
        return new String(bytes, 0, whole, StandardCharsets.UTF_8);
    }

    String finish() {
        String rest = new String(held, StandardCharsets.UTF_8);
        held = NOTHING;
        return rest;
    }

    private static int endOfWholeCharacters(byte[] bytes) {
        for (int present = 1; present <= Math.min(3, bytes.length); present++) {
            int b = bytes[bytes.length - present] & 0xFF;
            boolean continuation = (b & 0xC0) == 0x80;
            if (!continuation) {
                int needed = b >= 0xF0 ? 4 : b >= 0xE0 ? 3 : b >= 0xC0 ? 2 : 1;
                return present < needed ? bytes.length - present : bytes.length;
            }
        }
        return bytes.length;
    }
}
