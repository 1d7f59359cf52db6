package dev.lungo.graph.backend;

import dev.lungo.graph.ir.Network;
import dev.lungo.runtime.plans.Machine;
import java.util.Map;

/** A kind of device. The engine finds back ends through {@link java.util.ServiceLoader}. */
public interface Backend {
    /** What {@code --device} calls it. */
    String device();

    /** What this machine offers, which path will be used, and why not a faster one. In reading order. */
    Map<String, String> survey();

    /** What timings in the plan store must have been taken on, to hold here with this many threads (0 for the default). */
    Machine machine(int threads);

    /** What the weights take in this device's layouts, which for a few types is more than in their file. */
    long weightBytes(Network network);

    /** Copies the network's weights, so their files may be closed afterwards. */
    Program compile(Network network, ProgramOptions options);
}
