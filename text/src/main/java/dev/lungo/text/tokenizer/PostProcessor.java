package dev.lungo.text.tokenizer;

import java.util.Arrays;

/** The ids that a model wants before and after a text. */
record PostProcessor(int[] before, int[] after) {
    static final PostProcessor NONE = new PostProcessor(new int[0], new int[0]);

    int[] apply(int[] ids) {
        int[] framed = Arrays.copyOf(before, before.length + ids.length + after.length);
        System.arraycopy(ids, 0, framed, before.length, ids.length);
        System.arraycopy(after, 0, framed, before.length + ids.length, after.length);
        return framed;
    }
}
