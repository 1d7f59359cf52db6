package dev.lungo.engine.schedule;

import dev.lungo.graph.backend.StepLimits;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;

/** Hands out pages of state. Low pages go first, so that host memory is committed only as far as it is needed. */
public final class PagePool {
    private final BitSet free = new BitSet();
    private final IntConsumer onFree;
    private int freeCount;

    /** @param onFree sees each page whenever it becomes free, and at the start */
    public PagePool(int pages, IntConsumer onFree) {
        this.onFree = onFree;
        for (int page = 0; page < pages; page++) {
            giveBack(page);
        }
    }

    public int free() {
        return freeCount;
    }

    /** Gives the request pages for all its tokens, or none if too few are free. */
    boolean cover(Request request) {
        return cover(request, request.length);
    }

    /** The same for its first {@code positions}, which may include a draft. */
    boolean cover(Request request, int positions) {
        int needed = StepLimits.pagesFor(positions);
        if (needed - request.pageCount > freeCount) {
            return false;
        }
        if (needed > request.pages.length) {
            request.pages = Arrays.copyOf(request.pages, 2 * needed);
        }
        while (request.pageCount < needed) {
            // Neighbouring pages are read as one stream.
            int neighbour = request.pageCount == 0 ? 0 : request.pages[request.pageCount - 1] + 1;
            int page = free.get(neighbour) ? neighbour : free.nextSetBit(0);
            free.clear(page);
            freeCount--;
            request.pages[request.pageCount++] = page;
        }
        return true;
    }

    void release(Request request) {
        keep(request, 0);
        request.computed = 0;
    }

    /** Takes back the pages beyond the request's first {@code positions}. */
    void keep(Request request, int positions) {
        while (request.pageCount > StepLimits.pagesFor(positions)) {
            giveBack(request.pages[--request.pageCount]);
        }
    }

    private void giveBack(int page) {
        free.set(page);
        freeCount++;
        onFree.accept(page);
    }
}
