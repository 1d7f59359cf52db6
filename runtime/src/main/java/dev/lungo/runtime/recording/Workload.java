package dev.lungo.runtime.recording;

import java.util.List;

/**
 * What stays the same each time that a thunk runs.
 *
 * @param kernel the name of its parallel loops, which thunks of one type and shape share
 * @param layer negative outside the repeated layers
 * @param arithmetic the kind of number that its operations multiply
 */
public record Workload(
        String name, String kind, String kernel, int layer, String arithmetic, List<Operand> inputs, Cost cost) {
    /** @param rows 0 if it has as many as the step gives the thunk */
    public record Operand(int rows, int columns, String type) {}

    /**
     * Applied only when a trace is written, so that recording a thunk waits for no memory of its own. Attention also
     * reads cached positions, and multiplies pairs of a row and a position.
     */
    public record Cost(long fixedBytes, long rowBytes, long rowOperations, long positionBytes, long pairOperations) {
        public long bytes(long rows, long positions) {
            return fixedBytes + rows * rowBytes + positions * positionBytes;
        }

        public long operations(long rows, long pairs) {
            return rows * rowOperations + pairs * pairOperations;
        }
    }
}
