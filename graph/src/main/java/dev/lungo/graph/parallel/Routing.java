package dev.lungo.graph.parallel;

import dev.lungo.graph.ir.Route;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** For the current step, the rows that each route of a context group sends to each rank, and where arrivals go. */
public final class Routing {
    /** Row numbers, in the order in which they travel. */
    public static final class RowList {
        private int[] rows = new int[16];
        private int size;

        public int size() {
            return size;
        }

        public int get(int index) {
            return rows[index];
        }

        private void add(int row) {
            if (size == rows.length) {
                rows = Arrays.copyOf(rows, 2 * size);
            }
            rows[size++] = row;
        }
    }

    private final int rank;
    private final int ranks;
    private final List<RowList> all = new ArrayList<>();
    private final RowList ownSlots = list();
    private final RowList ownSampledSlots = list();
    private final RowList none = list();
    private final List<RowList> tokensByShare;
    private final List<RowList> ownSlotsByHolder;
    private final List<RowList> heldTokensByShare;
    private final List<RowList> sampledByShare;
    private final BitSet padding = new BitSet();
    private boolean anySampled;

    Routing(int rank, int ranks) {
        this.rank = rank;
        this.ranks = ranks;
        tokensByShare = lists();
        ownSlotsByHolder = lists();
        heldTokensByShare = lists();
        sampledByShare = lists();
    }

    public RowList sent(Route route, int peer) {
        return switch (route) {
            case SHARES_TO_ALL -> ownSlots;
            case SHARES_TO_PAGE_HOLDERS -> ownSlotsByHolder.get(peer);
            case ALL_TO_SHARES -> tokensByShare.get(peer);
            default -> peer == 0 ? ownSampledSlots : none;
        };
    }

    public RowList received(Route route, int peer) {
        return switch (route) {
            case SHARES_TO_ALL -> tokensByShare.get(peer);
            case SHARES_TO_PAGE_HOLDERS -> heldTokensByShare.get(peer);
            case ALL_TO_SHARES -> ownSlots;
            default -> rank == 0 ? sampledByShare.get(peer) : none;
        };
    }

    /** Whether any rank has rows for it. */
    public boolean isUsed(Route route) {
        return anySampled || route != Route.SAMPLED_TO_FIRST;
    }

    public boolean isPadding(int row) {
        return padding.get(row);
    }

    void begin(int rows) {
        all.forEach(list -> list.size = 0);
        padding.clear();
        padding.set(0, rows);
        anySampled = false;
    }

    /** @param page its index in its sequence */
    void addToken(int token, int share, int slot, int page) {
        tokensByShare.get(share).add(token);
        if (page % ranks == rank) {
            heldTokensByShare.get(share).add(token);
        }
        if (share == rank) {
            ownSlots.add(slot);
            ownSlotsByHolder.get(page % ranks).add(slot);
            padding.clear(slot);
        }
    }

    void addSampled(int index, int share, int slot) {
        anySampled = true;
        sampledByShare.get(share).add(index);
        if (share == rank) {
            ownSampledSlots.add(slot);
        }
    }

    private List<RowList> lists() {
        return Stream.generate(this::list).limit(ranks).toList();
    }

    private RowList list() {
        all.add(new RowList());
        return all.getLast();
    }
}
