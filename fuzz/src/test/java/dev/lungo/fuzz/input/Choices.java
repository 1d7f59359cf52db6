package dev.lungo.fuzz.input;

import java.util.Arrays;
import java.util.List;

/** The fuzzer's bytes, read as decisions. Any bytes will do, and after the last one every decision is the first option. */
public final class Choices {
    private final byte[] bytes;
    private int at;

    public Choices(byte[] bytes) {
        this.bytes = bytes;
    }

    public boolean remain() {
        return at < bytes.length;
    }

    public int below(int bound) {
        int value = 0;
        for (int rest = bound - 1; rest > 0; rest >>= Byte.SIZE) {
            value = value << Byte.SIZE | (remain() ? bytes[at++] & 0xff : 0);
        }
        return value % bound;
    }

    public boolean oneIn(int count) {
        return below(count) == count - 1;
    }

    public <T> T among(List<T> options) {
        return options.get(below(options.size()));
    }

    /** The next bytes as they are. */
    public byte[] literal(int most) {
        int length = Math.min(below(most + 1), bytes.length - at);
        at += length;
        return Arrays.copyOfRange(bytes, at - length, at);
    }

    /** Mostly a few, and now and then enough to exhaust a stack. The copies weigh 100,000 at most. */
    int repeats(long weightOfOne) {
        int wanted = among(List.of(2, 2, 2, 2, 3, 3, 3, 4, 5, 9, 17, 33, 70, 190, 1100, 30_000));
        return (int) Math.min(wanted, Math.max(1, 100_000 / Math.max(1, weightOfOne)));
    }
}
