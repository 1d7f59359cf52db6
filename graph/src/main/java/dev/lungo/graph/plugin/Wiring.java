package dev.lungo.graph.plugin;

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
}
