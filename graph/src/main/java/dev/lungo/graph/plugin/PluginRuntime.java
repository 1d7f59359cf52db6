package dev.lungo.graph.plugin;

import java.util.List;

/** How a plugin runs. One thread at a time uses an attached instance. */
public interface PluginRuntime {
    /** What its creator needs to make it again, in the runtime phase. */
    FieldValues fieldsToSerialise();

    /** A copy for one execution context, which may own resources until {@link #detach}. */
    PluginRuntime attach();

    default void detach() {}

    /** Comes before the first run. */
    default void setTactic(int tactic) {}

    /** Comes before the first run, and whenever shapes have changed. A data-dependent dimension has its bound. */
    default void shapesChanged(List<Descriptor> inputs, List<Descriptor> outputs) {}

    /** Runs the op, or on a device queues it on the stream. It reports a failure by throwing. */
    void enqueue(Invocation call);
}
