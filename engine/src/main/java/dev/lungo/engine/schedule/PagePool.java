package dev.lungo.engine.schedule;

import static java.util.Objects.requireNonNull;

import dev.lungo.graph.backend.StepLimits;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;

/**
 * Hands out pages of state. Low pages go first, so that host memory is committed only as far as it is needed.
 *
 * <p>A request's leading pages may be shared. Those are full, and it writes only beyond them, so none is ever copied.
 *
 * <p>Where ranks hold stripes of each sequence, a page's number and its index in its sequence leave the same remainder.
 */
public final class PagePool {
    private static final int PAGE = StepLimits.PAGE;

    private final BitSet empty = new BitSet();
    private final PrefixTree prefixes;
    private final SeatPool seats;
    private final IntConsumer onFree;
    private final int size;
    private final boolean sharing;
    private final int stripes;
    private final int[] emptyByStripe;
    private volatile int touched;

    /** @param onFree sees each page whenever its contents are given up, and at the start */
    public PagePool(int pages, int stripes, boolean sharing, IntConsumer onFree, SeatPool seats) {
        this.seats = seats;
        this.stripes = stripes;
        emptyByStripe = new int[stripes];
        prefixes = new PrefixTree(stripes);
        this.onFree = onFree;
        this.sharing = sharing;
        size = pages;
        for (int page = 0; page < pages; page++) {
            giveBack(page);
        }
    }

    /** The pages that no request uses, whether empty or kept for their prefix. */
    public int free() {
        int free = prefixes.unusedPages();
        for (int count : emptyByStripe) {
            free += count;
        }
        return free;
    }

    /** The pages that have never been handed out. Any thread may ask. */
    public int untouched() {
        return size - touched;
    }

    /** Whether a step that has run, or half run, cannot be run again or taken back. */
    boolean isRecurrent() {
        return seats.isRecurrent();
    }

    /** The most tokens that the request may compute in one step, so that it stops where a snapshot is due. */
    int mostChunk(Request request) {
        return seats.isNeeded() && sharing
                ? Math.min(request.pending(), request.nextMark(request.computed) - request.computed)
                : request.pending();
    }

    int kept() {
        return prefixes.unusedPages();
    }

    /** Gives a waiting request its known prefix and pages for its other tokens, or nothing if too few are free. */
    boolean admit(Request request) {
        if (!seats.admitsAnother(sharing)) {
            return false;
        }
        int known = adoptKnownPages(request);
        if (!cover(request)) {
            release(request);
            return false;
        }
        if (known > request.sharedPages) {
            // Prompts part here, and the next one should find a snapshot.
            request.mark(known * PAGE);
        }
        seats.resume(request);
        return true;
    }

    /** Gives the request pages for all its tokens, or none if too few are free. */
    boolean cover(Request request) {
        return cover(request, request.length);
    }

    /** The same for its first {@code positions}, which may include a draft. */
    boolean cover(Request request, int positions) {
        int needed = StepLimits.pagesFor(positions);
        for (int index = request.pageCount; index < Math.min(needed, request.pageCount + stripes); index++) {
            if (Math.ceilDiv(needed - index, stripes)
                    > emptyByStripe[index % stripes] + prefixes.unusedPages(index % stripes)) {
                return false;
            }
        }
        while (request.pageCount < needed) {
            int stripe = request.pageCount % stripes;
            while (emptyByStripe[stripe] == 0) {
                PrefixTree.Node evicted = prefixes.evict();
                seats.forget(evicted);
                giveBack(evicted.page);
            }
            // Neighbouring pages are read as one stream.
            int neighbour = request.pageCount < stripes ? stripe : request.pages[request.pageCount - stripes] + stripes;
            int page = empty.get(neighbour) ? neighbour : empty.nextSetBit(0);
            while (page % stripes != stripe) {
                page = empty.nextSetBit(page + 1);
            }
            empty.clear(page);
            emptyByStripe[stripe]--;
            touched = Math.max(touched, page + 1);
            request.addPage(page);
        }
        return true;
    }

    /** Moves the request past the pages that others have computed for it. */
    void skipKnownPages(Request request) {
        int before = request.sharedPages;
        adoptKnownPages(request);
        if (request.sharedPages > before) {
            seats.resume(request);
        }
    }

    /** Goes as far as the request can be resumed, and gives the number of pages that are known, which may be more. */
    private int adoptKnownPages(Request request) {
        int known = request.sharedPages;
        int resumable = known;
        for (PrefixTree.Node page = request.prefix;
                couldSkip(request, known) && (page = prefixes.find(page, request.tokens, known * PAGE)) != null; ) {
            known++;
            resumable = seats.canResumeAfter(page) ? known : resumable;
        }
        while (request.sharedPages < resumable) {
            adopt(request, requireNonNull(prefixes.find(request.prefix, request.tokens, request.sharedPages * PAGE)));
            request.computed = request.sharedPages * PAGE;
        }
        return known;
    }

    /** Whether {@code other} is computing the very page that the request needs next, or up to a snapshot that it can use. */
    boolean isAboutToShare(Request other, Request request) {
        if (seats.isNeeded()) {
            int mark = other.nextMark(Math.max(other.computed, request.computed));
            return mark <= other.length
                    && couldSkip(request, mark / PAGE - 1)
                    && seats.hasRoom()
                    && Arrays.equals(other.tokens, 0, mark, request.tokens, 0, mark);
        }
        int from = request.sharedPages * PAGE;
        return couldSkip(request, request.sharedPages)
                && other.shares
                && other.prefix == request.prefix
                && other.length >= from + PAGE
                && Arrays.equals(other.tokens, from, from + PAGE, request.tokens, from, from + PAGE);
    }

    /** Offers the pages that the request has filled to others. Of two equal pages, only the first is kept. */
    void share(Request request) {
        int before = request.sharedPages;
        while (sharing && request.shares && (request.sharedPages + 1) * PAGE <= request.computed) {
            int from = request.sharedPages * PAGE;
            PrefixTree.Node known = prefixes.find(request.prefix, request.tokens, from);
            if (known != null) {
                adopt(request, known);
            } else {
                request.prefix =
                        prefixes.add(request.prefix, request.tokens, from, request.pages[request.sharedPages++]);
            }
        }
        if (request.sharedPages > before) {
            seats.snapshot(request);
        }
    }

    void release(Request request) {
        keep(request, request.sharedPages * PAGE);
        prefixes.leave(request.prefix);
        seats.release(request);
        request.prefix = null;
        request.sharedPages = 0;
        request.pageCount = 0;
        request.computed = 0;
    }

    /** Takes back the pages beyond the request's first {@code positions}, none of which is shared. */
    void keep(Request request, int positions) {
        while (request.pageCount > StepLimits.pagesFor(positions)) {
            giveBack(request.pages[--request.pageCount]);
        }
    }

    /** A position whose logits are wanted must be computed. */
    private boolean couldSkip(Request request, int page) {
        return sharing && request.shares && (page + 1L) * PAGE <= Math.min(request.firstWanted, request.length - 1);
    }

    private void adopt(Request request, PrefixTree.Node known) {
        prefixes.use(known);
        if (request.sharedPages < request.pageCount) {
            giveBack(request.pages[request.sharedPages]);
            request.pages[request.sharedPages] = known.page;
        } else {
            request.addPage(known.page);
        }
        request.prefix = known;
        request.sharedPages++;
    }

    private void giveBack(int page) {
        empty.set(page);
        emptyByStripe[page % stripes]++;
        onFree.accept(page);
    }
}
