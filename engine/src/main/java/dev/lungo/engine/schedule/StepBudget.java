package dev.lungo.engine.schedule;

import java.util.List;

/** Divides a step's tokens among the running requests. */
final class StepBudget {
    private final PagePool pages;
    private final int tokens;
    private final boolean wholeTexts;

    StepBudget(PagePool pages, int tokens, boolean wholeTexts) {
        this.wholeTexts = wholeTexts;
        this.pages = pages;
        this.tokens = tokens;
    }

    /**
     * Sets each request's chunk. Decoding requests come first, so that a long prompt does not stall a stream. Prompts go
     * by age, but half of their share is first offered to those that it would finish, so that a long prompt does not
     * hold up a short one either.
     */
    void divide(List<Request> running) {
        if (wholeTexts) {
            fillWithWholeTexts(running);
            return;
        }
        int decoding = 0;
        boolean hasPrompts = false;
        for (int i = 0; i < running.size(); i++) {
            Request request = running.get(i);
            request.chunk = 0;
            decoding += request.pending() == 1 ? 1 : 0;
            hasPrompts |= request.pending() > 1;
        }
        int forPrompts = hasPrompts ? Math.max(1, tokens - decoding) : 0;
        for (int i = 0, left = tokens - forPrompts; i < running.size() && left > 0; i++) {
            if (running.get(i).pending() == 1) {
                running.get(i).chunk = 1;
                left--;
            }
        }
        if (hasPrompts) {
            int spent = give(running, forPrompts / 2, true);
            give(running, forPrompts - spent, false);
        }
    }

    /** By age, and a step holds any one text, so none waits for ever. */
    private void fillWithWholeTexts(List<Request> running) {
        for (int i = 0, left = tokens; i < running.size(); i++) {
            Request request = running.get(i);
            request.chunk = request.pending() <= left ? request.pending() : 0;
            left -= request.chunk;
        }
    }

    private int give(List<Request> running, int budget, boolean onlyWhole) {
        int left = budget;
        for (int i = 0; i < running.size() && left > 0; i++) {
            Request request = running.get(i);
            boolean eligible = request.chunk == 0 && request.pending() > 1 && (!onlyWhole || request.pending() <= left);
            if (eligible && !isBeingComputed(request, running)) {
                request.chunk = Math.min(pages.mostChunk(request), left);
                left -= request.chunk;
            }
        }
        return budget - left;
    }

    /** Waiting one step for a twin's pages is cheaper than computing them beside it. */
    private boolean isBeingComputed(Request request, List<Request> running) {
        for (int i = 0; i < running.size(); i++) {
            Request other = running.get(i);
            if (other.chunk > 0 && pages.isAboutToShare(other, request)) {
                return true;
            }
        }
        return false;
    }
}
