package dev.lungo.text.tokenizer;

import java.nio.charset.StandardCharsets;

/** SentencePiece's tokens {@code <0x00>} to {@code <0xFF>}, which spell characters that have no token of their own. */
final class ByteTokens {
    private static final String DIGITS = "0123456789ABCDEF";

    static final ByteTokens NONE = new ByteTokens(new TokenTable());

    private final int[] idOfByte = new int[256];

    ByteTokens(TokenTable table) {
        char[] token = "<0x00>".toCharArray();
        for (int b = 0; b < 256; b++) {
            token[3] = DIGITS.charAt(b / 16);
            token[4] = DIGITS.charAt(b % 16);
            idOfByte[b] = table.idOf(token, 0, token.length);
        }
    }

    /** The byte that a token stands for, or -1. */
    static int byteOf(String token) {
        if (token.length() != 6 || !token.startsWith("<0x") || !token.endsWith(">")) {
            return -1;
        }
        int high = Character.digit(token.charAt(3), 16);
        int low = Character.digit(token.charAt(4), 16);
        return high < 0 || low < 0 ? -1 : high * 16 + low;
    }

    /** The ids of a character's bytes; none if any is missing. */
    int[] spell(int codePoint) {
        byte[] utf8 = Character.toString(codePoint).getBytes(StandardCharsets.UTF_8);
        int[] ids = new int[utf8.length];
        for (int i = 0; i < utf8.length; i++) {
            ids[i] = idOfByte[utf8[i] & 0xFF];
            if (ids[i] < 0) {
                return new int[0];
            }
        }
        return ids;
    }
}
