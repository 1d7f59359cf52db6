package dev.lungo.runtime.executor;

import java.util.List;
import java.util.Locale;

/** Where each thunk of a run stands. It is read while the run goes on, so it is exact only for a run that is stuck. */
public final class StallReport {
    private static final int NAMES_IN_SUMMARY = 4;

    /** More may be added. */
    public enum State {
        WAITING,
        /** Inside its action. */
        RUNNING,
        /** Its action has returned a completion that has not ended. */
        PENDING,
        FINISHED,
        FAILED,
        SKIPPED
    }

    /** One thunk. */
    public sealed interface Entry {
        /** Prefixed with {@code outer/} for a thunk inside a control thunk. */
        String name();

        String kind();

        State state();

        /** The thunks that must finish or start before a waiting thunk can; empty if it only needs its turn. */
        List<String> waitsFor();
    }

    record Seen(String name, String kind, State state, List<String> waitsFor) implements Entry {
        Seen {
            waitsFor = List.copyOf(waitsFor);
        }
    }

    private final long runId;
    private final List<Entry> thunks;

    StallReport(long runId, List<Entry> thunks) {
        this.runId = runId;
        this.thunks = List.copyOf(thunks);
    }

    public long runId() {
        return runId;
    }

    /** In list order. A control thunk in flight is followed by the thunks of the list that it is running. */
    public List<Entry> thunks() {
        return thunks;
    }

    public List<String> names(State state) {
        return thunks.stream()
                .filter(entry -> entry.state() == state)
                .map(Entry::name)
                .toList();
    }

    String summary() {
        List<String> inFlight = thunks.stream()
                .filter(entry -> entry.state() == State.RUNNING || entry.state() == State.PENDING)
                .map(Entry::name)
                .toList();
        String shown = String.join(", ", inFlight.subList(0, Math.min(inFlight.size(), NAMES_IN_SUMMARY)));
        return "%d of %d thunks had finished; in flight: %s%s."
                .formatted(
                        names(State.FINISHED).size(),
                        thunks.size(),
                        inFlight.isEmpty() ? "none" : shown,
                        inFlight.size() > NAMES_IN_SUMMARY ? " and more" : "");
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("Run " + runId + ": " + summary());
        for (Entry entry : thunks) {
            text.append("\n  %-8s %s (%s)"
                    .formatted(entry.state().name().toLowerCase(Locale.ROOT), entry.name(), entry.kind()));
            if (entry.state() == State.WAITING) {
                text.append(" for ")
                        .append(entry.waitsFor().isEmpty() ? "its turn" : String.join(", ", entry.waitsFor()));
            }
        }
        return text.toString();
    }
}
