package dev.lungo.runtime.collectives;

import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a rank is about to issue, as the subject of a meeting. Several are first compared by two words, and in
 * full only if those show a difference.
 */
final class Schedule implements Meeting.Subject {
    private static final long FULL = 0;
    private static final long HASHED = 1;

    /** The two words for some calls, wherever in the sequence they come. Decoding steps repeat theirs, so it is kept. */
    record Digest(List<Signature> calls, long hash, long balance) {
        static final Digest EMPTY = new Digest(List.of(), 0, 0);

        static Digest of(List<Signature> calls, int rank, int size) {
            long hash = 0;
            long balance = 0;
            for (int i = 0; i < calls.size(); i++) {
                Fingerprint call = Fingerprint.of(calls.get(i), i, size);
                hash = call.sharedHash(hash);
                balance += call.balance(rank);
            }
            return new Digest(calls, hash, balance);
        }
    }

    private final List<Signature> calls;
    private final long firstSequence;
    private final int size;
    private final @Nullable Digest digest;

    /** One call, compared in full at once. */
    Schedule(Signature call, long sequence, int size) {
        this(List.of(call), sequence, size, null);
    }

    Schedule(Digest digest, long firstSequence, int size) {
        this(digest.calls, firstSequence, size, digest);
    }

    private Schedule(List<Signature> calls, long firstSequence, int size, @Nullable Digest digest) {
        this.calls = calls;
        this.firstSequence = firstSequence;
        this.size = size;
        this.digest = digest;
    }

    @Override
    public long[] words(int depth) {
        if (digest != null && depth == 0) {
            return new long[] {HASHED, Fingerprint.mix(digest.hash, firstSequence), digest.balance};
        }
        LongStream.Builder words = LongStream.builder().add(FULL);
        for (int i = 0; i < calls.size(); i++) {
            Arrays.stream(Fingerprint.of(calls.get(i), firstSequence + i, size).encode())
                    .forEach(words);
        }
        return words.build().toArray();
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
