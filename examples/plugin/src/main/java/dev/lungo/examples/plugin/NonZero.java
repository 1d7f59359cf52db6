package dev.lungo.examples.plugin;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.graph.plugin.Dim;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.Invocation;
import dev.lungo.graph.plugin.Plugin;
import dev.lungo.graph.plugin.PluginBuild;
import dev.lungo.graph.plugin.PluginId;
import dev.lungo.graph.plugin.PluginRuntime;
import dev.lungo.runtime.collectives.DataType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** From a vector of floats, the indices of those whose magnitude exceeds a threshold, and their number. */
final class NonZero implements Plugin, PluginBuild, PluginRuntime {
    /** Best when nearly all values go the same way. */
    private static final int BRANCHING = 1;

    /** Writes every index, and moves on only after those that count. */
    private static final int BRANCHLESS = 2;

    private final float threshold;
    private int tactic = BRANCHING;

    NonZero(float threshold) {
        this.threshold = threshold;
    }

    @Override
    public PluginId id() {
        return NonZeroCreator.ID;
    }

    @Override
    public NonZero copy() {
        return new NonZero(threshold);
    }

    @Override
    public List<DataType> outputTypes(List<DataType> inputTypes) {
        if (!inputTypes.equals(List.of(DataType.FLOAT32))) {
            throw new IllegalArgumentException("It takes one input of float32.");
        }
        return List.of(DataType.INT32, DataType.INT32);
    }

    @Override
    public List<List<Dim>> outputShapes(List<List<Dim>> inputShapes) {
        if (inputShapes.getFirst().size() != 1) {
            throw new IllegalArgumentException("Its input must be a vector.");
        }
        Dim length = inputShapes.getFirst().getFirst();
        return List.of(List.of(Dim.heldBy(1, length.ceilDiv(Dim.constant(2)), length)), List.of());
    }

    @Override
    public List<Integer> tactics() {
        return List.of(BRANCHING, BRANCHLESS);
    }

    @Override
    public Optional<String> timingCacheId() {
        return Optional.of(Float.toString(threshold));
    }

    @Override
    public FieldValues fieldsToSerialise() {
        return FieldValues.none().withFloats(NonZeroCreator.THRESHOLD, threshold);
    }

    @Override
    public NonZero attach() {
        return copy();
    }

    @Override
    public void setTactic(int chosen) {
        tactic = chosen;
    }

    @Override
    public void enqueue(Invocation call) {
        int length = Math.toIntExact(call.inputs().getFirst().length(0));
        int count = tactic == BRANCHLESS
                ? branchless(call.input(0), length, call.output(0))
                : branching(call.input(0), length, call.output(0));
        call.output(1).set(JAVA_INT, 0, count);
    }

    private int branching(MemorySegment values, int length, MemorySegment indices) {
        int count = 0;
        for (int i = 0; i < length; i++) {
            if (Math.abs(values.getAtIndex(JAVA_FLOAT, i)) > threshold) {
                indices.setAtIndex(JAVA_INT, count++, i);
            }
        }
        return count;
    }

    private int branchless(MemorySegment values, int length, MemorySegment indices) {
        int count = 0;
        for (int i = 0; i < length; i++) {
            indices.setAtIndex(JAVA_INT, count, i);
            count += Math.abs(values.getAtIndex(JAVA_FLOAT, i)) > threshold ? 1 : 0;
        }
        return count;
    }
}
