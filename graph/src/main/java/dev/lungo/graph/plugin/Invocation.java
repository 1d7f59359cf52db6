package dev.lungo.graph.plugin;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** One run's tensors. Each segment is at least as long as its descriptor says. Keep none of it after the run. */
public sealed interface Invocation permits PluginContext.Current {
    List<Descriptor> inputs();

    /** A data-dependent dimension has its bound. */
    List<Descriptor> outputs();

    MemorySegment input(int index);

    MemorySegment output(int index);

    MemorySegment workspace();

    /** The device's handle of a stream, or 0 on the CPU. */
    long stream();
}
