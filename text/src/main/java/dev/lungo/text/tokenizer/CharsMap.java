package dev.lungo.text.tokenizer;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * SentencePiece's compiled table of replacements: the size of a trie in bytes, the trie over UTF-8 as a double array of
 * 32-bit units, and the replacements, each ended by a zero byte.
 */
final class CharsMap {
    /** NFKC's longest has 33 bytes. */
    private static final int MAX_REPLACEMENT_BYTES = 128;

    /** Set in a unit whose other bits say where a replacement starts. */
    private static final int IS_VALUE = 1 << 31;

    /** Set in a unit at which a key ends. Its child for the zero byte is the value. */
    private static final int ENDS_KEY = 1 << 8;

    private static final int WIDE_OFFSET = 1 << 9;

    private final int[] units;
    private final byte[] replacements;

    CharsMap(byte[] blob) {
        ByteBuffer in = ByteBuffer.wrap(blob).order(ByteOrder.LITTLE_ENDIAN);
        int trieBytes = blob.length < Integer.BYTES ? 0 : in.getInt();
        if (trieBytes <= 0 || trieBytes % Integer.BYTES != 0 || trieBytes > in.remaining()) {
            throw damaged("the size of its trie does not fit its %,d bytes".formatted(blob.length));
        }
        units = new int[trieBytes / Integer.BYTES];
        in.asIntBuffer().get(units);
        replacements = new byte[in.remaining() - trieBytes];
        in.get(Integer.BYTES + trieBytes, replacements);
        try {
            StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(replacements));
        } catch (CharacterCodingException e) {
            throw damaged("its replacements are not UTF-8");
        }
        for (int node = 0; node < units.length; node++) {
            if (node == 0 || (units[node] & IS_VALUE) == 0) {
                check(node);
            }
        }
    }

    private void check(int node) {
        // A child's place differs from the base in the low byte only.
        if ((base(node) | 0xFF) >= units.length) {
            throw damaged("its trie points outside itself");
        }
        if ((units[node] & ENDS_KEY) != 0) {
            int start = replacementStart(node);
            if (replacementEnd(start) < 0 || (replacements[start] & 0xC0) == 0x80) {
                throw damaged("a replacement is missing or longer than " + MAX_REPLACEMENT_BYTES + " bytes");
            }
        }
    }

    private static IllegalArgumentException damaged(String how) {
        return new IllegalArgumentException("The precompiled_charsmap is damaged: " + how + ". Download it again.");
    }

    /** The replacement for the shortest key that the text starts with, or null. */
    @Nullable
    String replacement(byte[] utf8) {
        int node = 0;
        for (byte b : utf8) {
            int label = b & 0xFF;
            node = base(node) ^ label;
            if (label == 0 || (units[node] & (IS_VALUE | 0xFF)) != label) {
                return null;
            }
            if ((units[node] & ENDS_KEY) != 0) {
                int start = replacementStart(node);
                return new String(replacements, start, replacementEnd(start) - start, StandardCharsets.UTF_8);
            }
        }
        return null;
    }

    private int base(int node) {
        int offset = units[node] >>> 10;
        return node ^ ((units[node] & WIDE_OFFSET) == 0 ? offset : offset << 8);
    }

    private int replacementStart(int node) {
        return units[base(node)] & ~IS_VALUE;
    }

    private int replacementEnd(int start) {
        for (int i = start; i < replacements.length && i - start <= MAX_REPLACEMENT_BYTES; i++) {
            if (replacements[i] == 0) {
                return i;
            }
        }
        return -1;
    }
}
