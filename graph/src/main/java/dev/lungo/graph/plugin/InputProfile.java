package dev.lungo.graph.plugin;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.runtime.collectives.DataType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;

/** What an op's caller will give it as one input. Immutable. */
public final class InputProfile {
    final DataType type;
    final Extent least;
    final Extent typical;
    final Extent most;
    final List<Format.Layout> layouts;
    final BiConsumer<Descriptor, MemorySegment> sample;

    private InputProfile(
            DataType type,
            Extent least,
            Extent typical,
            Extent most,
            List<Format.Layout> layouts,
            BiConsumer<Descriptor, MemorySegment> sample) {
        this.type = type;
        this.least = least;
        this.typical = typical;
        this.most = most;
        this.layouts = layouts;
        this.sample = sample;
    }

    /** @throws IllegalArgumentException unless each dimension is 0 or more, and rises from extent to extent */
    public static InputProfile of(DataType type, Extent least, Extent typical, Extent most) {
        if (!typical.isWithin(least, most) || least.shape().stream().anyMatch(length -> length < 0)) {
            throw new IllegalArgumentException("An input's extents must rise from 0 or more, but are %s, %s and %s."
                    .formatted(least, typical, most));
        }
        return new InputProfile(type, least, typical, most, List.of(Format.Layout.LINEAR), (_, memory) -> {
            for (int i = 0; i < typical.values().size(); i++) {
                memory.setAtIndex(JAVA_INT, i, typical.values().get(i).intValue());
            }
        });
    }

    /** The layouts that the caller could give it in; by default only the linear one. */
    public InputProfile withLayouts(Format.Layout... offered) {
        return new InputProfile(type, least, typical, most, List.of(offered), sample);
    }

    /** Fills the input on which tactics are timed; by default it has zeros, or a shape input's typical values. */
    public InputProfile withSample(BiConsumer<Descriptor, MemorySegment> filler) {
        return new InputProfile(type, least, typical, most, layouts, filler);
    }
}
