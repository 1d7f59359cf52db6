package dev.lungo.graph.plugin;

import dev.lungo.runtime.collectives.DataType;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * All that a built op needs besides its plugin.
 *
 * @param formats of the inputs, and then of the outputs
 */
record Wiring(
        List<Extent> least,
        List<Extent> most,
        List<List<Dim>> outputShapes,
        List<Format> formats,
        long workspaceBytes,
        int tactic) {
    Wiring with(long workspace, int chosenTactic) {
        return new Wiring(least, most, outputShapes, formats, workspace, chosenTactic);
    }

    List<Descriptor> inputs(List<Extent> extents) {
        return IntStream.range(0, least.size())
                .mapToObj(i -> new Descriptor(formats.get(i), extents.get(i).shape()))
                .toList();
    }

    List<Descriptor> outputs(ToLongFunction<Dim> length) {
        return IntStream.range(0, outputShapes.size())
                .mapToObj(i -> new Descriptor(
                        formats.get(least.size() + i),
                        outputShapes.get(i).stream().map(length::applyAsLong).toList()))
                .toList();
    }

    List<Descriptor> largestOutputs() {
        return outputs(dim -> Math.max(0, dim.range(least, most)[1]));
    }

    /** Whether a build could have made it. One that was read from bytes is used only after this. */
    boolean isSound() {
        return least.size() == most.size()
                && formats.size() == least.size() + outputShapes.size()
                && workspaceBytes >= 0
                && IntStream.range(0, least.size()).allMatch(this::hasSoundBounds)
                && outputShapes.stream().flatMap(List::stream).allMatch(this::isSoundAxis);
    }

    private boolean hasSoundBounds(int input) {
        Extent smallest = least.get(input);
        return smallest.isWithin(smallest, most.get(input))
                && smallest.shape().stream().allMatch(length -> length >= 0);
    }

    private boolean isSoundAxis(Dim axis) {
        if (!axis.isWellFormed(least) || (axis.kind == Dim.Kind.HELD && !canHoldALength(axis.first))) {
            return false;
        }
        try {
            var _ = axis.range(least, most);
            return true;
        } catch (ArithmeticException | IllegalArgumentException overflowOrDivisionByZero) {
            return false;
        }
    }

    private boolean canHoldALength(long output) {
        return output >= 0
                && output < outputShapes.size()
                && outputShapes.get((int) output).isEmpty()
                && List.of(DataType.INT32, DataType.INT64)
                        .contains(formats.get(least.size() + (int) output).type());
    }
}
