package dev.lungo.text.tokenizer;

import java.util.Arrays;

/** Many short strings laid end to end in one array, so that neighbours can be read as one. */
final class StringPool {
    private static final int MAX_CHARACTERS = 1 << 25;

    private char[] characters = new char[1 << 12];
    private int[] starts = new int[1 << 10];
    private int count;

    void add(String text, int from, int to) {
        int start = reserve(to - from);
        text.getChars(from, to, characters, start);
    }

    void add(char[] text, int from, int to) {
        int start = reserve(to - from);
        System.arraycopy(text, from, characters, start, to - from);
    }

    private int reserve(int length) {
        int start = starts[count];
        if (length > MAX_CHARACTERS - start || count == 2 * TokenTable.MAX_SIZE) {
            throw new IllegalArgumentException("The tokens or merges exceed the limit of %,d entries or %,d characters."
                    .formatted(TokenTable.MAX_SIZE, MAX_CHARACTERS));
        }
        if (start + length > characters.length) {
            characters = Arrays.copyOf(characters, Math.max(start + length, characters.length * 2));
        }
        if (count + 1 == starts.length) {
            starts = Arrays.copyOf(starts, starts.length * 2);
        }
        starts[++count] = start + length;
        return start;
    }

    int count() {
        return count;
    }

    char[] characters() {
        return characters;
    }

    /** Where a string starts in {@link #characters}, which is also where the one before it ends. */
    int start(int index) {
        return starts[index];
    }

    String get(int index) {
        return new String(characters, starts[index], starts[index + 1] - starts[index]);
    }
}
