package dev.lungo.runtime.recording;

import java.util.List;

/**
 * What stays the same each time that a thunk runs.
 *
 * @param kernel the name of its parallel loops, which thunks of one type and shape share
 * @param layer negative outside the repeated layers
 * @param arithmetic the kind of number that its operations multiply
 */
public record Workload(String name, String kind, String kernel, int layer, String arithmetic, List<Operand> inputs) {
    /** @param rows 0 if it has as many as the step gives the thunk */
    public record Operand(int rows, int columns, String type) {}
}
