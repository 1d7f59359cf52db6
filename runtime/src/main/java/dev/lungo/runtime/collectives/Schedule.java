package dev.lungo.runtime.collectives;

import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * The calls that a rank is about to issue, as the subject of a meeting. Several are first compared by two words, and in
 * full only if those show a difference.
 */
final class Schedule implements Meeting.Subject {
    private static final long FULL = 0;
    private static final long HASHED = 1;

    private final List<Fingerprint> calls;
    private final int rank;
    private final boolean hashed;

    Schedule(List<Fingerprint> calls, int rank, boolean hashed) {
        this.calls = calls;
        this.rank = rank;
        this.hashed = hashed;
    }

    @Override
    public long[] words(int depth) {
        if (!hashed || depth > 0) {
            return LongStream.concat(
                            LongStream.of(FULL), calls.stream().flatMapToLong(call -> Arrays.stream(call.encode())))
                    .toArray();
        }
        long hash = 0;
        long balance = 0;
        for (Fingerprint call : calls) {
            hash = call.sharedHash(hash);
            balance += call.balance(rank);
        }
        return new long[] {HASHED, hash, balance};
    }

    @Override
    public boolean judge(SortedMap<Integer, long[]> all, int depth) {
        long[] own = all.firstEntry().getValue();
        long balance = 0;
        boolean anyHashed = false;
        boolean alike = true;
        for (long[] words : all.values()) {
            anyHashed |= words[0] == HASHED;
            alike &= own[0] == HASHED && words[0] == HASHED && words[1] == own[1];
            balance += alike ? words[2] : 0;
        }
        if (anyHashed) {
            return alike && balance == 0;
        }
        SortedMap<Integer, Words> lists = new TreeMap<>();
        all.forEach((peer, words) -> lists.put(peer, new Words(Arrays.copyOfRange(words, 1, words.length))));
        for (int index = 0; lists.values().stream().anyMatch(Words::hasMore); index++) {
            compareNext(lists, index);
        }
        return true;
    }

    private void compareNext(SortedMap<Integer, Words> lists, int index) {
        SortedMap<Integer, Fingerprint> next = new TreeMap<>();
        lists.forEach((peer, words) -> {
            if (words.hasMore()) {
                next.put(peer, Fingerprint.decode(words));
            }
        });
        String where = "collective " + next.firstEntry().getValue().sequence() + ": ";
        if (next.size() < lists.size()) {
            SortedMap<Integer, String> shown = new TreeMap<>();
            lists.keySet()
                    .forEach(peer -> shown.put(
                            peer,
                            next.containsKey(peer)
                                    ? String.valueOf(next.get(peer))
                                    : "a step of only " + index + " calls"));
            throw new Stage.Fault(where + "the number of calls differs. " + Texts.sides(shown));
        }
        Mismatch.among(next).ifPresent(mismatch -> {
            throw new Stage.Fault(where + mismatch.text());
        });
    }
}
