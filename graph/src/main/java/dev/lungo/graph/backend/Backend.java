package dev.lungo.graph.backend;

import dev.lungo.graph.ir.Network;
import java.util.Map;

/** A kind of device. The engine finds back ends through {@link java.util.ServiceLoader}. */
public interface Backend {
    /** What {@code --device} calls it. */
    String device();

    /** What this machine offers, which path will be used, and why not a faster one. In reading order. */
    Map<String, String> survey();

    /** Copies the network's weights, so their files may be closed afterwards. */
    Program compile(Network network, ProgramOptions options);
}
