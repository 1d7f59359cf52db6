package dev.lungo.engine.schedule;

import dev.lungo.engine.draft.StepCosts;
import dev.lungo.engine.observe.FlightEvents;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Packs requests into steps. It has no thread of its own: whoever owns it calls {@link #step()}.
 *
 * <p>When pages run out the youngest request gives up its own and is computed again later, to the same bits. The pool
 * holds at least one whole context, so the oldest request can always go on.
 *
 * <p>Drafts come last. They take only the rows and pages that a step of decoding requests leaves over, and give the
 * pages back when it ends, so admission, fairness and preemption never see them.
 */
public final class Scheduler {
    private static final long FAILED = -1;
    private static final Profiler PROFILER = Profiler.global();

    private final Program program;
    private final PagePool pages;
    private final StepLimits limits;
    private final RowCursor logits;
    private final LongSupplier nanoClock;
    private final StepCosts costs;
    private final DraftPlanner planner;
    private final StepTrace trace = new StepTrace();
    private final StepBudget budget;
    private final Counters counters = new Counters();
    private final FairQueue waiting = new FairQueue();
    /** Oldest first. Loops use indices, so that a step allocates nothing. */
    private final List<Request> running = new ArrayList<>();

    private final List<Request> packed = new ArrayList<>();
    private final Predicate<Request> endIfOver = this::endIfOver;
    private long nowNanos;

    public Scheduler(Program program, PagePool pages, int outputs, boolean wholeTexts, LongSupplier nanoClock) {
        this.program = program;
        this.nanoClock = nanoClock;
        this.pages = pages;
        limits = program.step().limits();
        logits = new RowCursor(program, outputs);
        budget = new StepBudget(pages, limits.tokens(), wholeTexts);
        costs = new StepCosts(limits.sequences());
        planner = new DraftPlanner(costs, limits.sequences());
    }

    public Counters counters() {
        return counters;
    }

    public void submit(Request request) {
        waiting.add(request);
    }

    /** Runs one step, and says whether there was anything to compute. */
    public boolean step() {
        boolean hasPrompts;
        int draftedRows = 0;
        try (Span _ = PROFILER.operation("schedule")) {
            retire();
            admit();
            budget.divide(running);
            makeRoom();
            packed.clear();
            pack(true);
            hasPrompts = !packed.isEmpty();
            pack(false);
            isolateSuspect();
            publishLevels();
            if (packed.isEmpty()) {
                return false;
            }
            if (hasPrompts) {
                costs.forgetPlainStep();
            } else if (!pages.isRecurrent()) {
                draftedRows = draft();
            }
        }
        FlightEvents.Timing event = FlightEvents.beginStep();
        try (Span step = PROFILER.step()) {
            long nanos = run(step);
            try (Span _ = PROFILER.operation("deliver")) {
                if (nanos != FAILED) {
                    deliver();
                    if (!hasPrompts) {
                        costs.record(packed.size(), draftedRows, nanos);
                    }
                }
                trace.end(event);
                retire();
            }
        }
        return true;
    }

    /** Ends every request. */
    public void failAll(Throwable failure) {
        while (!waiting.isEmpty()) {
            running.add(waiting.takeNext());
        }
        running.forEach(request -> request.failure = failure);
        retire();
    }

    private void admit() {
        while (!waiting.isEmpty() && running.size() < limits.sequences() && pages.admit(waiting.next())) {
            running.add(waiting.takeNext());
        }
        for (int i = 0; i < running.size(); i++) {
            pages.skipKnownPages(running.get(i));
            counters.cachedPromptTokens.addAndGet(running.get(i).newCachedTokens());
        }
    }

    private void makeRoom() {
        for (int i = 0; i < running.size(); i++) {
            Request request = running.get(i);
            if (request.chunk > 0 && !makeRoom(request)) {
                request.chunk = 0;
            }
        }
    }

    private boolean makeRoom(Request request) {
        while (!pages.cover(request)) {
            if (running.getLast() == request) {
                return false;
            }
            preempt(running.getLast());
        }
        return true;
    }

    private void preempt(Request request) {
        running.remove(request);
        pages.release(request);
        waiting.addPreempted(request);
        counters.preemptions.incrementAndGet();
    }

    private void pack(boolean prompts) {
        for (int i = 0; i < running.size(); i++) {
            Request request = running.get(i);
            if (request.chunk > 0 && (request.pending() > 1) == prompts) {
                packed.add(request);
            }
        }
    }

    private void isolateSuspect() {
        for (int i = 0; i < packed.size(); i++) {
            Request request = packed.get(i);
            if (request.suspect) {
                request.suspect = false;
                packed.clear();
                packed.add(request);
            }
        }
    }

    /** Gives the number of rows that it added. */
    private int draft() {
        planner.plan(packed, limits.tokens() - packed.size());
        int rows = 0;
        for (int i = 0; i < packed.size(); i++) {
            Request request = packed.get(i);
            if (!pages.cover(request, request.computed + request.chunk)) {
                request.chunk = request.pageCount * StepLimits.PAGE - request.computed;
            }
            rows += request.writeDraft();
        }
        return rows;
    }

    private void prepare() {
        program.step().clear();
        for (int i = 0; i < packed.size(); i++) {
            Request request = packed.get(i);
            program.step()
                    .add(
                            request.tokens,
                            request.computed,
                            request.chunk,
                            request.pages,
                            request.wantedInChunk(),
                            request.seat,
                            request.secondText);
        }
    }

    /**
     * A step may fail, as when the host runs short of heap for a moment. Each of its requests then tries alone, and only
     * one that fails alone ends.
     *
     * @return the nanoseconds that the program took, or {@link #FAILED}
     */
    private long run(Span step) {
        counters.steps.incrementAndGet();
        try {
            try (Span _ = PROFILER.operation("prepare")) {
                trace.describe(step, packed);
                prepare();
            }
            try (Span _ = PROFILER.operation("run")) {
                long start = nanoClock.getAsLong();
                program.run();
                return nanoClock.getAsLong() - start;
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            if (program.isBroken()) {
                throw e;
            }
            for (Request request : packed) {
                request.suspect = true;
                request.failure = packed.size() == 1 ? e : null;
                pages.keep(request, request.length);
                if (pages.isRecurrent() && request.failure == null) {
                    preempt(request);
                }
            }
            return FAILED;
        }
    }

    private void deliver() {
        int row = 0;
        for (int i = 0; i < packed.size(); i++) {
            Request request = packed.get(i);
            int wanted = request.wantedInChunk();
            request.computed += request.chunk;
            counters.computedPromptTokens.addAndGet(request.newPromptTokens());
            boolean hasDraft = request.computed > request.length;
            deliver(request, row, wanted);
            if (hasDraft) {
                request.dropDraft();
                pages.keep(request, request.length);
            }
            pages.share(request);
            row += wanted;
        }
    }

    private void deliver(Request request, int firstRow, int rows) {
        int firstPosition = request.computed - rows;
        try {
            for (int i = 0; i < rows && request.wants(firstPosition + i); i++) {
                request.firstWanted = firstPosition + i + 1;
                request.client.accept(request, firstPosition + i, logits.at(firstRow + i));
            }
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            request.failure = e;
        }
    }

    private void retire() {
        nowNanos = nanoClock.getAsLong();
        running.removeIf(endIfOver);
        waiting.retire(endIfOver);
        publishLevels();
    }

    private boolean endIfOver(Request request) {
        request.checkDeadline(nowNanos);
        if (!request.isOver()) {
            return false;
        }
        try {
            pages.release(request);
        } catch (RuntimeException e) {
            // Poisoning a page fails on a broken device, and the client must still hear of its end.
            request.failure = Objects.requireNonNullElse(request.failure, e);
        }
        Request successor = request.finished && request.failure == null ? request.client.successor() : null;
        if (successor != null) {
            successor.places = request.places;
            successor.trace.begin(successor);
            waiting.add(successor);
        } else if (request.places != null) {
            // Before the client hears of it, so that it finds its place in the queue free again.
            request.places.giveBack(request.caller);
        }
        request.trace.end(request);
        try {
            request.client.ended(request.failure);
        } catch (RuntimeException | OutOfMemoryError e) {
            request.client.ended(e);
        }
        return true;
    }

    private void publishLevels() {
        counters.running.set(running.size());
        counters.usedPages.set(limits.pages() - pages.free());
        counters.keptPages.set(pages.kept());
    }
}
