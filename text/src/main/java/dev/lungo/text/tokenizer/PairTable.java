package dev.lungo.text.tokenizer;

import java.util.concurrent.ThreadLocalRandom;

/** A hash table from two non-negative ints to a third. Filled while loading, then only read. */
final class PairTable {
    // Random, so that no file can be made to collide.
    private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;
    private long[] keys; // zero marks a free slot
    private int[] values;
    private int size;

    PairTable(int expectedSize) {
        keys = new long[Integer.highestOneBit(Math.max(expectedSize, 4)) * 4];
        values = new int[keys.length];
    }

    /** The pair's value, or -1. */
    int get(int first, int second) {
        int slot = slot(key(first, second));
        return keys[slot] == 0 ? -1 : values[slot];
    }

    void put(int first, int second, int value) {
        if (size * 2 >= keys.length) {
            grow();
        }
        long key = key(first, second);
        int slot = slot(key);
        if (keys[slot] == 0) {
            size++;
        }
        keys[slot] = key;
        values[slot] = value;
    }

    private static long key(int first, int second) {
        return ((first + 1L) << 32) | second;
    }

    private int slot(long key) {
        long mixed = key * multiplier;
        int mask = keys.length - 1;
        int slot = (int) (((mixed ^ (mixed >>> 32)) * multiplier) >>> 32) & mask;
        while (keys[slot] != 0 && keys[slot] != key) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] oldKeys = keys;
        int[] oldValues = values;
        keys = new long[oldKeys.length * 2];
        values = new int[keys.length];
        for (int i = 0; i < oldKeys.length; i++) {
            if (oldKeys[i] != 0) {
                int slot = slot(oldKeys[i]);
                keys[slot] = oldKeys[i];
                values[slot] = oldValues[i];
            }
        }
    }
}
