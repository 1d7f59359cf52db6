package dev.lungo.engine.schedule;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Predicate;

/** The requests that wait for a place. Preempted ones come first; then callers take turns, each in its own order. */
final class FairQueue {
    private final Deque<Request> preempted = new ArrayDeque<>();
    /** In the order of their turns. None is empty. */
    private final SequencedMap<String, Deque<Request>> byCaller = new LinkedHashMap<>();

    boolean isEmpty() {
        return preempted.isEmpty() && byCaller.isEmpty();
    }

    void add(Request request) {
        byCaller.computeIfAbsent(request.caller, _ -> new ArrayDeque<>()).add(request);
    }

    void addPreempted(Request request) {
        preempted.addFirst(request);
    }

    Request next() {
        return (preempted.isEmpty() ? byCaller.firstEntry().getValue() : preempted).element();
    }

    Request takeNext() {
        if (!preempted.isEmpty()) {
            return preempted.remove();
        }
        Deque<Request> own = byCaller.pollFirstEntry().getValue();
        Request request = own.remove();
        if (!own.isEmpty()) {
            byCaller.put(request.caller, own);
        }
        return request;
    }

    void removeIf(Predicate<Request> test) {
        if (!isEmpty()) {
            preempted.removeIf(test);
            byCaller.values().removeIf(own -> own.removeIf(test) && own.isEmpty());
        }
    }
}
