package dev.lungo.text.tokenizer;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** Tokens by id and ids by token, with no object per token. Filled while loading, then only read. */
final class TokenTable {
    /** The largest published vocabularies have about 262,000 tokens. */
    static final int MAX_SIZE = 1 << 21;

    // Random, so that no file can be made to collide.
    private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;
    private final StringPool entries = new StringPool();
    private final IntList idOfEntry = new IntList();
    private final IntList hashOfEntry = new IntList();
    private final IntList entryOfId = new IntList();
    private int[] slots = new int[1 << 10]; // entry + 1, or zero when free
    private int longest;

    /** Of two tokens with one spelling, the later is the one that text encodes to. */
    void add(String token, int id) {
        if (id < 0 || id >= MAX_SIZE) {
            throw new IllegalArgumentException(
                    "Token id %d is outside the allowed range of 0 to %,d.".formatted(id, MAX_SIZE - 1));
        }
        int entry = entries.count();
        if (entry * 2 >= slots.length) {
            grow();
        }
        entries.add(token, 0, token.length());
        int from = entries.start(entry);
        int to = entries.start(entry + 1);
        int hash = hash(entries.characters(), from, to);
        idOfEntry.add(id);
        hashOfEntry.add(hash);
        slots[slot(hash, entries.characters(), from, to)] = entry + 1;
        while (entryOfId.size() <= id) {
            entryOfId.add(-1);
        }
        entryOfId.set(id, entry);
        longest = Math.max(longest, token.length());
    }

    int size() {
        return entryOfId.size();
    }

    String token(int id) {
        int entry = entryOfId.get(id);
        return entry < 0 ? "" : entries.get(entry);
    }

    int idOf(String token) {
        return idOf(token.toCharArray(), 0, token.length());
    }

    /** The id of the token spelled by {@code text[from, to)}, or -1. */
    int idOf(char[] text, int from, int to) {
        if (to - from > longest) {
            return -1;
        }
        int entry = slots[slot(hash(text, from, to), text, from, to)] - 1;
        return entry < 0 ? -1 : idOfEntry.get(entry);
    }

    private int hash(char[] text, int from, int to) {
        long hash = (long) to - from;
        for (int i = from; i < to; i++) {
            hash = (Long.rotateLeft(hash, 29) + text[i]) * multiplier;
        }
        return (int) (hash >>> 32);
    }

    private int slot(int hash, char[] text, int from, int to) {
        int mask = slots.length - 1;
        int slot = hash & mask;
        while (slots[slot] != 0 && !holds(slots[slot] - 1, hash, text, from, to)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private boolean holds(int entry, int hash, char[] text, int from, int to) {
        return hashOfEntry.get(entry) == hash
                && Arrays.equals(entries.characters(), entries.start(entry), entries.start(entry + 1), text, from, to);
    }

    private void grow() {
        int[] old = slots;
        slots = new int[old.length * 4];
        for (int occupant : old) {
            if (occupant != 0) {
                int slot = hashOfEntry.get(occupant - 1) & (slots.length - 1);
                while (slots[slot] != 0) {
                    slot = (slot + 1) & (slots.length - 1);
                }
                slots[slot] = occupant;
            }
        }
    }
}
