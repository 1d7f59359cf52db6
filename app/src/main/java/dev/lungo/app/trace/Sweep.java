package dev.lungo.app.trace;

import java.util.ArrayDeque;
import java.util.Deque;

/** Walks through the slices in the order of time. Each instant of a thread goes to the innermost slice around it. */
final class Sweep implements AutoCloseable {
    private static final int START = 0;
    /** Negated, so that of two slices which start together the outer one comes first. */
    private static final int NEGATED_END = 1;

    private static final int ROLE = 2;
    private static final int LANE = 3;
    private static final int SUBJECT = 4;
    private static final int MAX_DEPTH = 256;
    private static final Role[] ROLES = Role.values();

    /** Outer ones first, for slices that share both their ends. */
    private enum Role {
        STEP(Steps.Part.UNACCOUNTED),
        OPERATION(Steps.Part.HOST),
        /** All that a thunk does is a launch, a kernel or a wait, so time of its own is time that went unrecorded. */
        THUNK(Steps.Part.UNACCOUNTED),
        WAIT(Steps.Part.IDLE),
        CALL(Steps.Part.HOST),
        /** On the CPU, a kernel is also part of a thread's time. */
        OWN_KERNEL(Steps.Part.KERNEL),
        DEVICE_WORK(Steps.Part.UNACCOUNTED),
        STEP_END(Steps.Part.UNACCOUNTED);

        final Steps.Part part;

        Role(Steps.Part part) {
            this.part = part;
        }
    }

    /** A slice that is open, with the step and the operation that are innermost while it is; -1 for none. */
    private record Frame(long endNanos, Role role, long phase, long operation) {}

    private static final class Lane {
        final Deque<Frame> open = new ArrayDeque<>();
        long nanos;
    }

    private final SortedRows rows = new SortedRows(5);
    private final Tallies<String, Lane> lanes = new Tallies<>(Tallies.OTHERS, _ -> new Lane());
    private final Operations operations;
    private final Steps steps;
    private final Devices devices;

    Sweep(Operations operations, Steps steps, Devices devices) {
        this.operations = operations;
        this.steps = steps;
        this.devices = devices;
    }

    void addStep(Event step) {
        int phase = steps.add(step);
        add(step, Role.STEP, step.text("tid"), phase);
        rows.add(step.endNanos(), -step.endNanos(), Role.STEP_END.ordinal(), 0, phase);
    }

    void addOperation(Event event, int operation) {
        add(event, event.arguments().containsKey("kernel") ? Role.THUNK : Role.OPERATION, event.text("tid"), operation);
    }

    void addCall(Event call, Event.Kind kind) {
        add(call, kind == Event.Kind.WAIT ? Role.WAIT : Role.CALL, call.text("tid"), 0);
    }

    void addWork(Event work, Event.Kind kind) {
        rows.add(work.startNanos(), -work.endNanos(), Role.DEVICE_WORK.ordinal(), devices.stream(work), kind.ordinal());
        if (work.arguments().get("thread") instanceof Number thread) {
            add(work, Role.OWN_KERNEL, thread.toString(), 0);
        }
    }

    void finish() {
        rows.drain(this::visit);
        lanes.all().forEach(lane -> advance(lane, Long.MAX_VALUE));
    }

    @Override
    public void close() {
        rows.close();
    }

    private void add(Event event, Role role, String thread, long subject) {
        rows.add(
                event.startNanos(),
                -event.endNanos(),
                role.ordinal(),
                lanes.number(event.rank() + " " + Tallies.shorten(thread)),
                subject);
    }

    private void visit(long[] row) {
        long start = row[START];
        long end = -row[NEGATED_END];
        Role role = ROLES[(int) row[ROLE]];
        if (role == Role.DEVICE_WORK) {
            devices.add(row[LANE], Event.Kind.values()[(int) row[SUBJECT]], start, end);
            return;
        }
        if (role == Role.STEP || role == Role.STEP_END) {
            long busy = devices.busyNanosBefore(steps.rank(row[SUBJECT]), start);
            steps.addDeviceTime(row[SUBJECT], role == Role.STEP ? -busy : busy);
        }
        if (role != Role.STEP_END) {
            open(lanes.get(row[LANE]), role, row[SUBJECT], start, end);
        }
    }

    private void open(Lane lane, Role role, long subject, long start, long end) {
        advance(lane, start);
        Frame outer = lane.open.isEmpty() ? new Frame(end, role, -1, -1) : lane.open.element();
        if (lane.open.size() < MAX_DEPTH) {
            lane.open.push(new Frame(
                    end,
                    role,
                    role == Role.STEP ? subject : outer.phase(),
                    role == Role.OPERATION || role == Role.THUNK ? subject : outer.operation()));
        }
    }

    private void advance(Lane lane, long until) {
        while (!lane.open.isEmpty()) {
            Frame frame = lane.open.element();
            long spent = Math.max(0, Math.min(until, frame.endNanos()) - lane.nanos);
            lane.nanos += spent;
            if (frame.phase() >= 0) {
                steps.spend(frame.phase(), frame.role().part, spent);
            }
            if (frame.operation() >= 0) {
                operations.addOwnTime(frame.operation(), spent);
            }
            if (frame.endNanos() > until) {
                break;
            }
            lane.open.pop();
        }
        lane.nanos = until;
    }
}
