package dev.lungo.engine.schedule;

import dev.lungo.graph.backend.StepLimits;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a program's {@link dev.lungo.graph.backend.Seats}. Each running request has one. The others hold snapshots, each of the state at the
 * end of a page in the prefix tree, and the one that has gone unused for longest makes way.
 */
public final class SeatPool {
    /** As {@link dev.lungo.graph.backend.Program#copySeat}. */
    public interface Copier {
        void copy(int from, int to, int length);
    }

    private final int size;
    private final boolean recurrent;
    private final Copier copier;
    private final IntConsumer onFree;
    private final BitSet empty = new BitSet();
    /** Longest unused first. */
    private final SequencedMap<PrefixTree.Node, Integer> snapshots = new LinkedHashMap<>();

    /** Those of them that a chat returns to after many others, when a user speaks again after a run of tools. */
    private final Set<PrefixTree.Node> landmarks = new HashSet<>();

    private int running;
    private volatile int touched;

    /**
     * @param recurrent whether a seat holds only the state after its latest token, so that no token can be taken back
     * @param onFree sees each seat whenever its contents are given up, and at the start
     */
    public SeatPool(int size, boolean recurrent, Copier copier, IntConsumer onFree) {
        this.size = size;
        this.recurrent = recurrent;
        this.copier = copier;
        this.onFree = onFree;
        IntStream.range(0, size).forEach(this::giveBack);
    }

    /** The seats that have never been handed out. Any thread may ask. */
    public int untouched() {
        return size - touched;
    }

    boolean isNeeded() {
        return size > 0;
    }

    boolean isRecurrent() {
        return recurrent;
    }

    boolean hasRoom() {
        return !isNeeded() || !empty.isEmpty() || !snapshots.isEmpty();
    }

    /** @param keepsSnapshots whether a quarter of the seats stay free of requests, so that a busy model still reuses prefixes */
    boolean admitsAnother(boolean keepsSnapshots) {
        return !isNeeded() || running < (keepsSnapshots ? Math.max(1, size - Math.ceilDiv(size, 4)) : size);
    }

    boolean canResumeAfter(PrefixTree.Node page) {
        return !isNeeded() || snapshots.containsKey(page);
    }

    /** Seats the request if it has no seat, in the state after its prefix. */
    void resume(Request request) {
        if (!isNeeded()) {
            return;
        }
        refreshLandmarks(request.prefix);
        Integer from = refresh(request.prefix);
        if (request.seat < 0) {
            request.seat = take();
            running++;
        }
        if (from != null && from != request.seat) {
            copier.copy(from, request.seat, request.computed);
        }
    }

    /** Keeps the state after the request's shared pages, if that is worth it and can still be had. */
    void snapshot(Request request) {
        PrefixTree.Node page = request.prefix;
        int length = request.sharedPages * StepLimits.PAGE;
        boolean inReply = length > request.promptLength;
        if (page == null
                || canResumeAfter(page)
                || (recurrent && length != request.computed)
                || !(inReply || request.nextMark(length - 1) == length)) {
            return;
        }
        if (inReply) {
            // Only a reply's end is of use to the next turn.
            forget(request.latestInReply);
            request.latestInReply = page;
        }
        if (hasRoom()) {
            int seat = take();
            snapshots.put(page, seat);
            if (!inReply && !request.followsTool) {
                landmarks.add(page);
            }
            copier.copy(request.seat, seat, length);
        }
    }

    void forget(PrefixTree.@Nullable Node page) {
        landmarks.remove(page);
        Integer seat = snapshots.remove(page);
        if (seat != null) {
            giveBack(seat);
        }
    }

    void release(Request request) {
        if (request.seat >= 0) {
            giveBack(request.seat);
            request.seat = -1;
            running--;
        }
    }

    /** The first is mostly the system message, and the last the user's latest. */
    private void refreshLandmarks(PrefixTree.@Nullable Node prefix) {
        PrefixTree.Node first = null;
        PrefixTree.Node last = null;
        for (PrefixTree.Node page = prefix; page != null; page = page.parent) {
            if (landmarks.contains(page)) {
                first = page;
                last = last == null ? page : last;
            }
        }
        var _ = refresh(first);
        var _ = refresh(last);
    }

    /** Gives the page's snapshot, if it has one, and makes that the last to go. */
    private @Nullable Integer refresh(PrefixTree.@Nullable Node page) {
        Integer seat = snapshots.get(page);
        if (page != null && seat != null) {
            snapshots.putLast(page, seat);
        }
        return seat;
    }

    private int take() {
        if (empty.isEmpty()) {
            landmarks.remove(snapshots.firstEntry().getKey());
        }
        int seat = empty.isEmpty() ? snapshots.pollFirstEntry().getValue() : empty.nextSetBit(0);
        empty.clear(seat);
        touched = Math.max(touched, seat + 1);
        return seat;
    }

    private void giveBack(int seat) {
        empty.set(seat);
        onFree.accept(seat);
    }
}
