package dev.lungo.runtime.collectives;

import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads 64-bit words that another rank or a file gave. Every method throws IllegalArgumentException if they do not fit. */
final class Words {
    private static final long ABSENT = -1;

    private final long[] words;
    private int at;

    Words(long[] words) {
        this.words = words;
    }

    static void write(long @Nullable [] array, LongConsumer words) {
        words.accept(array == null ? ABSENT : array.length);
        for (int i = 0; array != null && i < array.length; i++) {
            words.accept(array[i]);
        }
    }

    boolean hasMore() {
        return at < words.length;
    }

    long next() {
        require(hasMore());
        return words[at++];
    }

    /** Of things that take a word or more each. */
    int count() {
        long count = next();
        require(count >= 0 && count <= words.length - at);
        return (int) count;
    }

    long[] array() {
        int count = count();
        at += count;
        return Arrays.copyOfRange(words, at - count, at);
    }

    <T> T constant(T[] all) {
        long index = next();
        require(index >= 0 && index < all.length);
        return all[(int) index];
    }

    boolean skipsAbsent() {
        boolean absent = hasMore() && words[at] == ABSENT;
        at += absent ? 1 : 0;
        return absent;
    }

    private void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException("The description of a call is malformed at word " + at + ".");
        }
    }
}
