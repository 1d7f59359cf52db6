package dev.lungo.app.trace;

import org.jspecify.annotations.Nullable;

/** Brings each operation together with the work that it launched, which shares its {@code External id}. */
final class Links implements AutoCloseable {
    private static final String EXTERNAL_ID = "External id";

    private static final int RANK = 0;
    private static final int ID = 1;
    /** 0 for the operation, which so comes before its work. */
    private static final int IS_WORK = 2;

    private static final int START = 3;
    private static final int END = 4;
    /** An operation's number, or a kernel's. */
    private static final int SUBJECT = 5;
    /** Of an operation that says what its kernel moves and computes; otherwise -1. */
    private static final int KERNEL = 6;

    /** Of work, in the same column: 1 if it is one thread's share of a loop. */
    private static final int IS_SHARE = 6;

    private final SortedRows rows = new SortedRows(7);
    private final Operations operations;
    private final Kernels kernels;
    private long @Nullable [] operation;
    private Union work = new Union();

    Links(Operations operations, Kernels kernels) {
        this.operations = operations;
        this.kernels = kernels;
    }

    void addOperation(Event event, int number) {
        int kernel = event.textArgument("kernel").isEmpty() || event.isClipped() ? -1 : kernels.addDescribed(event);
        rows.add(event.rank(), event.number(EXTERNAL_ID, 0), 0, event.startNanos(), event.endNanos(), number, kernel);
    }

    void addWork(Event event) {
        long shared = event.arguments().containsKey("thread") ? 1 : 0;
        rows.add(
                event.rank(),
                event.number(EXTERNAL_ID, -1),
                1,
                event.startNanos(),
                event.endNanos(),
                kernels.addWork(event),
                shared);
    }

    void finish() {
        rows.drain(this::visit);
        endOperation();
    }

    @Override
    public void close() {
        rows.close();
    }

    private void visit(long[] row) {
        if (row[IS_WORK] == 0) {
            endOperation();
            operation = row.clone();
            return;
        }
        long described = -1;
        long length = row[END] - row[START];
        long overlap = 0;
        if (operation != null && operation[RANK] == row[RANK] && operation[ID] == row[ID]) {
            long before = work.nanos();
            work.add(row[START], row[END]);
            overlap = row[IS_SHARE] * (length - (work.nanos() - before));
            described = operation[KERNEL];
        }
        kernels.place(row[SUBJECT], described, length, overlap);
    }

    /** Without traced work, as in a capture of the host alone, the operation's own length stands in. */
    private void endOperation() {
        if (operation != null) {
            operations.addDeviceTime(operation[SUBJECT], work.nanos());
            if (operation[KERNEL] >= 0) {
                kernels.addTime(operation[KERNEL], work.nanos() > 0 ? work.nanos() : operation[END] - operation[START]);
            }
        }
        work = new Union();
    }
}
