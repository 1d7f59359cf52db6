package dev.lungo.graph.plugin;

import dev.lungo.runtime.collectives.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Asks a plugin for its outputs, formats and tactics, and holds it to its contract. */
final class Negotiation {
    private final Plugin plugin;
    private final PluginBuild build;
    private final List<InputProfile> inputs;
    private final List<DataType> outputTypes;
    private final List<List<Dim>> outputShapes;

    Negotiation(Plugin plugin, List<InputProfile> inputs) {
        this.plugin = plugin;
        this.inputs = inputs;
        build = buildOf(plugin);
        outputTypes = List.copyOf(
                build.outputTypes(inputs.stream().map(input -> input.type).toList()));
        List<List<Dim>> inputShapes = IntStream.range(0, inputs.size())
                .mapToObj(i -> IntStream.range(0, inputs.get(i).most.shape().size())
                        .mapToObj(axis -> Dim.input(i, axis))
                        .toList())
                .toList();
        outputShapes =
                build.outputShapes(inputShapes).stream().map(List::copyOf).toList();
        if (outputShapes.size() != outputTypes.size()) {
            throw new IllegalArgumentException(
                    "It gives %d output types, but %d shapes.".formatted(outputTypes.size(), outputShapes.size()));
        }
        outputShapes.stream()
                .flatMap(List::stream)
                .filter(dim -> dim.kind == Dim.Kind.HELD)
                .forEach(this::requireHolder);
    }

    Optional<String> timingCacheId() {
        return build.timingCacheId();
    }

    /** An op for each tactic of each combination of formats. */
    List<PluginOp> choices() {
        List<List<Format>> combinations = new ArrayList<>();
        combine(List.of(), combinations);
        if (combinations.isEmpty()) {
            throw new IllegalArgumentException("It supports no combination of formats for these inputs.");
        }
        List<PluginOp> choices = new ArrayList<>();
        for (List<Format> formats : combinations) {
            Plugin configured = plugin.copy();
            Wiring wiring = configure(configured, formats, 0);
            List<Integer> tactics = buildOf(configured).tactics();
            if (tactics.contains(0) || Set.copyOf(tactics).size() < tactics.size()) {
                throw new IllegalArgumentException("Its tactics must be distinct and not 0, but are " + tactics + ".");
            }
            for (int tactic : tactics.isEmpty() ? List.of(0) : tactics) {
                choices.add(new PluginOp(configured, wiring.with(wiring.workspaceBytes(), tactic)));
            }
        }
        return choices;
    }

    /** The cache may give another build's op, whose attributes can differ in what does not matter for speed. */
    PluginOp settle(PluginOp choice) {
        return new PluginOp(plugin, configure(plugin, choice.wiring.formats(), choice.tactic()));
    }

    private Wiring configure(Plugin instance, List<Format> formats, int tactic) {
        Wiring wiring = new Wiring(
                extents(input -> input.least), extents(input -> input.most), outputShapes, formats, 0, tactic);
        List<Extent> typical = extents(input -> input.typical);
        List<Port> in = ports(wiring.inputs(wiring.least()), wiring.inputs(typical), wiring.inputs(wiring.most()));
        List<Port> out = ports(
                wiring.outputs(dim -> Math.max(0, dim.range(wiring.least(), wiring.most())[0])),
                wiring.outputs(dim -> dim.typical(typical)),
                wiring.largestOutputs());
        buildOf(instance).configure(in, out);
        long workspaceBytes = buildOf(instance).workspaceBytes(in, out);
        if (workspaceBytes < 0) {
            throw new IllegalArgumentException("It asks for a negative workspace.");
        }
        return wiring.with(workspaceBytes, tactic);
    }

    private void combine(List<Format> earlier, List<List<Format>> found) {
        int position = earlier.size();
        if (position == inputs.size() + outputTypes.size()) {
            found.add(earlier);
            return;
        }
        boolean isInput = position < inputs.size();
        DataType type = isInput ? inputs.get(position).type : outputTypes.get(position - inputs.size());
        for (Format.Layout layout : isInput ? inputs.get(position).layouts : List.of(Format.Layout.values())) {
            List<Format> longer = Stream.concat(earlier.stream(), Stream.of(new Format(type, layout)))
                    .toList();
            if (found.size() < build.formatLimit() && build.supportsFormat(longer)) {
                combine(longer, found);
            }
        }
    }

    private void requireHolder(Dim held) {
        int output = (int) held.first;
        if (output < 0
                || output >= outputTypes.size()
                || !outputShapes.get(output).isEmpty()
                || !Set.of(DataType.INT32, DataType.INT64).contains(outputTypes.get(output))) {
            throw new IllegalArgumentException(
                    "Output %d holds a length, and so must be a scalar of int32 or int64.".formatted(output));
        }
    }

    private List<Extent> extents(Function<InputProfile, Extent> which) {
        return inputs.stream().map(which).toList();
    }

    private static List<Port> ports(List<Descriptor> least, List<Descriptor> typical, List<Descriptor> most) {
        return IntStream.range(0, least.size())
                .mapToObj(i -> new Port(least.get(i), typical.get(i), most.get(i)))
                .toList();
    }

    private static PluginBuild buildOf(Plugin plugin) {
        return plugin.buildCapability()
                .orElseThrow(() -> new IllegalArgumentException("It lacks the build capability."));
    }
}
