package dev.lungo.cuda.work;

import dev.lungo.graph.backend.StepLayout;

/** The addresses within the GPU's copy of a step. */
public record DeviceStep(StepLayout layout, long address) {
    public long tokens() {
        return address + layout.token(0);
    }

    public long positions() {
        return address + layout.position(0);
    }

    public long segments() {
        return address + layout.segment(0);
    }

    public long slots() {
        return address + layout.slot(0);
    }

    public long sampledRows() {
        return address + layout.sampledRow(0);
    }

    public long sequences() {
        return address + layout.sequence(0);
    }

    public long pageTables() {
        return address + layout.page(0);
    }
}
