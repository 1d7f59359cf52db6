package dev.lungo.text.constraint;

import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/** Groups the code points that a grammar cannot tell apart, so that one step serves a whole group. ASCII stays apart. */
final class Alphabet {
    static final int ASCII = 128;

    private final TreeSet<Integer> starts =
            new TreeSet<>(List.of(ASCII, (int) Character.MIN_SURROGATE, Character.MAX_SURROGATE + 1, CharSet.END));
    private int[] sorted = new int[0];

    void splitAt(int c) {
        if (c > ASCII) {
            starts.add(c);
        }
    }

    /** The number of groups beyond ASCII. It grows whenever their numbering changes. */
    int groups() {
        return starts.size();
    }

    /** For a code point beyond ASCII. */
    int groupOf(int c) {
        if (sorted.length != starts.size()) {
            sorted = starts.stream().mapToInt(Integer::intValue).toArray();
        }
        int at = Arrays.binarySearch(sorted, c);
        return at >= 0 ? at : -at - 2;
    }

    /** The first code point of the next group. */
    int after(int c) {
        if (c < ASCII) {
            return c + 1;
        }
        int group = groupOf(c);
        return sorted[group + 1];
    }
}
