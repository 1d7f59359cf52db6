package dev.lungo.cpu.kernel;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Rows;

/** Reads a step buffer at an address. Each thunk has its own, and points it at the buffer whenever it runs. */
public final class StepView {
    private final StepLayout layout;
    private final boolean inRing;
    private long address;

    public StepView(StepLayout layout) {
        this(layout, false);
    }

    /** @param inRing whether slots and pages are those of the sequences' rings */
    public StepView(StepLayout layout, boolean inRing) {
        this.layout = layout;
        this.inRing = inRing;
    }

    public void pointAt(long buffer) {
        address = buffer;
    }

    public int count(Rows rows) {
        return get(rows == Rows.SAMPLED ? StepLayout.SAMPLED_COUNT : StepLayout.TOKEN_COUNT);
    }

    public int token(int row) {
        return get(layout.token(row));
    }

    public int position(int row) {
        return get(layout.position(row));
    }

    public int slot(int row) {
        return get(inRing ? layout.ringSlot(row) : layout.slot(row));
    }

    public int segment(int row) {
        return get(layout.segment(row));
    }

    public int sampledRow(int index) {
        return get(layout.sampledRow(index));
    }

    public int sequences() {
        return get(StepLayout.SEQUENCE_COUNT);
    }

    public int firstRow(int sequence) {
        return get(layout.sequence(sequence) + StepLayout.FIRST_ROW);
    }

    public int rowCount(int sequence) {
        return get(layout.sequence(sequence) + StepLayout.ROW_COUNT);
    }

    public int firstPosition(int sequence) {
        return get(layout.sequence(sequence) + StepLayout.FIRST_POSITION);
    }

    /** With this step's tokens. */
    public int length(int sequence) {
        return firstPosition(sequence) + rowCount(sequence);
    }

    /** The length of the longest sequence. */
    public int depth() {
        int depth = 0;
        for (int sequence = 0; sequence < sequences(); sequence++) {
            depth = Math.max(depth, length(sequence));
        }
        return depth;
    }

    public int seat(int sequence) {
        return get(layout.seat(sequence));
    }

    /** The address of the sequence's page numbers. */
    public long pageTable(int sequence) {
        int first = get(layout.sequence(sequence) + StepLayout.PAGE_TABLE);
        return address + (inRing ? layout.ringPage(first) : layout.page(first));
    }

    /** The slot that holds a position, given its sequence's {@link #pageTable}. */
    public static int slot(long pageTable, int position) {
        return Raw.getInt(pageTable + 4L * (position / StepLimits.PAGE)) * StepLimits.PAGE + position % StepLimits.PAGE;
    }

    private int get(long offset) {
        return Raw.getInt(address + offset);
    }
}
