package dev.lungo.text.tokenizer;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** GPT-2's spelling of bytes: a visible Latin-1 character stands for itself, and the rest follow U+0100 in order. */
final class ByteAlphabet {
    private static final char[] CHARACTER_OF_BYTE = new char[256];
    private static final int[] BYTE_OF_CHARACTER = new int[512];

    static {
        Arrays.fill(BYTE_OF_CHARACTER, -1);
        char spare = 0x100;
        for (int b = 0; b < 256; b++) {
            boolean visible = (b > ' ' && b < 0x7F) || (b > 0xA0 && b != 0xAD);
            CHARACTER_OF_BYTE[b] = visible ? (char) b : spare++;
            BYTE_OF_CHARACTER[CHARACTER_OF_BYTE[b]] = b;
        }
    }

    private ByteAlphabet() {}

    static String encode(String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        char[] spelled = new char[utf8.length];
        for (int i = 0; i < utf8.length; i++) {
            spelled[i] = CHARACTER_OF_BYTE[utf8[i] & 0xFF];
        }
        return new String(spelled);
    }

    /** A token with a character outside the alphabet is plain text. */
    static byte[] decode(String token) {
        byte[] bytes = new byte[token.length()];
        for (int i = 0; i < bytes.length; i++) {
            char c = token.charAt(i);
            if (c >= BYTE_OF_CHARACTER.length || BYTE_OF_CHARACTER[c] < 0) {
                return token.getBytes(StandardCharsets.UTF_8);
            }
            bytes[i] = (byte) BYTE_OF_CHARACTER[c];
        }
        return bytes;
    }

    static boolean spellsItself(String token) {
        return Arrays.equals(decode(token), token.getBytes(StandardCharsets.UTF_8));
    }
}
