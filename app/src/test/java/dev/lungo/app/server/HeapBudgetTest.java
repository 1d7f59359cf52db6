package dev.lungo.app.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class HeapBudgetTest {
    private static final int KB = 1024;

    @Test
    void largeRequestsWaitForEachOtherButSmallOnesPass() {
        HeapBudget budget = new HeapBudget(100 * KB);
        HeapBudget.Share large = budget.open();
        large.add(164 * KB);
        budget.open().add(64 * KB);
        assertThatThrownBy(() -> budget.open().add(65 * KB)).hasMessageContaining("large requests");
        large.release();
        // Its worker may still be busy after its client has left.
        large.add(100 * KB);
        large.release();
        budget.open().add(164 * KB);
        assertThatThrownBy(() -> budget.open().add(65 * KB)).hasMessageContaining("large requests");
    }
}
