package dev.lungo.text.tokenizer;

import java.util.Arrays;

/** The symbols of one word while BPE merges them: a linked list, and a heap of the merges on offer. Not shared. */
final class Symbols {
    static final long NO_MERGE = -1;

    interface Rule {
        /** The {@link Symbols#offer} for two neighbours, given by position, or {@link Symbols#NO_MERGE}. */
        long merge(int left, int right);
    }

    private int[] ids = new int[32];
    private int[] next = new int[32];
    private int[] previous = new int[32];
    private long[] offers = new long[32]; // for each symbol and the one after it
    private int count;
    private long[] heap = new long[32]; // rank, then position: the leftmost of equals merges first
    private int heapSize;

    /** @param rank not negative; the lowest merges first */
    static long offer(int rank, int mergedId) {
        return ((long) rank << 32) | mergedId;
    }

    void clear() {
        count = 0;
    }

    void add(int id) {
        if (count == ids.length) {
            ids = Arrays.copyOf(ids, count * 2);
        }
        ids[count++] = id;
    }

    /** The number of symbols added, which is also the position after the last. */
    int count() {
        return count;
    }

    int id(int position) {
        return ids[position];
    }

    /** The position of the next symbol that is left. */
    int next(int position) {
        return next[position];
    }

    /** Merges until the rule offers nothing, in O(n log n). */
    void merge(Rule rule) {
        if (next.length < count) {
            next = new int[ids.length];
            previous = new int[ids.length];
            offers = new long[ids.length];
        }
        for (int i = 0; i < count; i++) {
            next[i] = i + 1;
            previous[i] = i - 1;
        }
        for (int i = 0; i < count; i++) {
            consider(i, rule);
        }
        while (heapSize > 0) {
            long best = pop();
            int left = (int) best;
            boolean outdated = offers[left] >> 32 != best >> 32;
            if (outdated) {
                continue;
            }
            int right = next[left];
            ids[left] = (int) offers[left];
            offers[right] = NO_MERGE;
            next[left] = next[right];
            if (next[left] < count) {
                previous[next[left]] = left;
            }
            consider(left, rule);
            if (previous[left] >= 0) {
                consider(previous[left], rule);
            }
        }
    }

    private void consider(int left, Rule rule) {
        long offer = next[left] < count ? rule.merge(left, next[left]) : NO_MERGE;
        offers[left] = offer;
        if (offer != NO_MERGE) {
            push((offer & 0xFFFF_FFFF_0000_0000L) | left);
        }
    }

    private void push(long entry) {
        if (heapSize == heap.length) {
            heap = Arrays.copyOf(heap, heapSize * 2);
        }
        int hole = heapSize++;
        while (hole > 0 && heap[(hole - 1) / 2] > entry) {
            heap[hole] = heap[(hole - 1) / 2];
            hole = (hole - 1) / 2;
        }
        heap[hole] = entry;
    }

    private long pop() {
        long least = heap[0];
        long last = heap[--heapSize];
        int hole = 0;
        while (2 * hole + 1 < heapSize) {
            int child = 2 * hole + 1;
            if (child + 1 < heapSize && heap[child + 1] < heap[child]) {
                child++;
            }
            if (heap[child] >= last) {
                break;
            }
            heap[hole] = heap[child];
            hole = child;
        }
        heap[hole] = last;
        return least;
    }
}
