package dev.lungo.engine.schedule;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/**
 * The requests that wait for a place. Preempted ones come first; then callers take turns, each in its own order.
 *
 * <p>Nothing here walks the whole queue, so a step costs the same however many wait.
 */
final class FairQueue {
    /** They all ran at once, so there are few. */
    private final Deque<Request> preempted = new ArrayDeque<>();
    /** In the order of their turns. None is empty. */
    private final SequencedMap<String, SequencedSet<Request>> byCaller = new LinkedHashMap<>();

    /** Times of the clock can be compared only by their difference. */
    private final NavigableSet<Request> byDeadline = new TreeSet<>((a, b) -> {
        int order = Long.signum(a.deadlineNanos() - b.deadlineNanos());
        return order != 0 ? order : Long.compare(a.arrival, b.arrival);
    });
    /** Any thread adds to it. Some may have left the queue since. */
    private final Queue<Request> cancelled = new ConcurrentLinkedQueue<>();

    private long arrivals;

    boolean isEmpty() {
        return preempted.isEmpty() && byCaller.isEmpty();
    }

    void add(Request request) {
        request.arrival = ++arrivals;
        byCaller.computeIfAbsent(request.caller, _ -> new LinkedHashSet<>()).add(request);
        if (request.hasDeadline()) {
            byDeadline.add(request);
        }
        request.reportCancellingTo(cancelled);
    }

    void addPreempted(Request request) {
        preempted.addFirst(request);
    }

    Request next() {
        return preempted.isEmpty() ? byCaller.firstEntry().getValue().getFirst() : preempted.element();
    }

    Request takeNext() {
        if (!preempted.isEmpty()) {
            return preempted.remove();
        }
        SequencedSet<Request> own = byCaller.pollFirstEntry().getValue();
        Request request = own.removeFirst();
        forgetDeadline(request);
        if (!own.isEmpty()) {
            byCaller.put(request.caller, own);
        }
        return request;
    }

    /** Offers the requests that may be over, and removes those that were ended. */
    void retire(Predicate<Request> endIfOver) {
        if (!preempted.isEmpty()) {
            preempted.removeIf(endIfOver);
        }
        for (Request request = cancelled.poll(); request != null; request = cancelled.poll()) {
            SequencedSet<Request> own = byCaller.get(request.caller);
            if (own != null && own.contains(request) && endIfOver.test(request)) {
                remove(request);
            }
        }
        while (!byDeadline.isEmpty() && endIfOver.test(byDeadline.first())) {
            remove(byDeadline.first());
        }
    }

    private void remove(Request request) {
        forgetDeadline(request);
        byCaller.computeIfPresent(request.caller, (_, own) -> own.remove(request) && own.isEmpty() ? null : own);
    }

    private void forgetDeadline(Request request) {
        if (request.hasDeadline()) {
            byDeadline.remove(request);
        }
    }
}
