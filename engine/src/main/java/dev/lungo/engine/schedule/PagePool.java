package dev.lungo.engine.schedule;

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
    private final IntConsumer onFree;
    private final int size;
    private final boolean sharing;
    private final int stripes;
    private final int[] emptyByStripe;
    private volatile int touched;

    /** @param onFree sees each page whenever its contents are given up, and at the start */
    public PagePool(int pages, boolean sharing, IntConsumer onFree) {
        this(pages, 1, sharing, onFree);
    }

    public PagePool(int pages, int stripes, boolean sharing, IntConsumer onFree) {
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

    int kept() {
        return prefixes.unusedPages();
    }

    /** Gives a waiting request its known prefix and pages for its other tokens, or nothing if too few are free. */
    boolean admit(Request request) {
        skipKnownPages(request);
        if (!cover(request)) {
            release(request);
            return false;
        }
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
                giveBack(prefixes.evict());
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
        while (couldSkipNextPage(request)) {
            PrefixTree.Node known = prefixes.find(request.prefix, request.tokens, request.sharedPages * PAGE);
            if (known == null) {
                return;
            }
            adopt(request, known);
            request.computed = request.sharedPages * PAGE;
        }
    }

    /** Whether {@code other} is computing the very page that the request needs next. */
    boolean isAboutToShare(Request other, Request request) {
        int from = request.sharedPages * PAGE;
        return couldSkipNextPage(request)
                && other.shares
                && other.prefix == request.prefix
                && other.length >= from + PAGE
                && Arrays.equals(other.tokens, from, from + PAGE, request.tokens, from, from + PAGE);
    }

    /** Offers the pages that the request has filled to others. Of two equal pages, only the first is kept. */
    void share(Request request) {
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
    }

    void release(Request request) {
        keep(request, request.sharedPages * PAGE);
        prefixes.leave(request.prefix);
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
    private boolean couldSkipNextPage(Request request) {
        return sharing
                && request.shares
                && (request.sharedPages + 1) * PAGE <= Math.min(request.firstWanted, request.length - 1);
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
