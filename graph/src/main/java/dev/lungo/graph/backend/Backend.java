package dev.lungo.graph.backend;

import dev.lungo.graph.ir.Network;
import dev.lungo.runtime.plans.Machine;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A kind of device. The engine finds back ends through {@link java.util.ServiceLoader}. */
public interface Backend {
    /** What {@code --device} calls it. */
    String device();

    /**
     * Cheap, since every load starts with it.
     *
     * @throws IllegalCallerException if the JVM denies it native access
     * @throws IllegalStateException if the device cannot be used, with the reason
     */
    default void requireUsable() {}

    /**
     * The same back end on the device that {@code --device NAME:index} picks.
     *
     * @throws IllegalArgumentException if its devices have no numbers
     */
    default Backend numbered(int index) {
        throw new IllegalArgumentException("The device %s takes no number.".formatted(device()));
    }

    /**
     * The same back end on the device of one of several ranks.
     *
     * @param indexOnHost among the ranks on its machine
     * @param isProcess whether it has this JVM to itself
     */
    default Backend forRank(int indexOnHost, boolean isProcess) {
        return this;
    }

    /**
     * The device's free memory, or nothing if it uses the host's.
     *
     * @throws IllegalStateException if the device cannot be used, with the reason
     */
    default OptionalLong freeMemoryBytes() {
        return OptionalLong.empty();
    }

    /** Whether its windowed layers can keep only their window, in {@link Seats}. */
    default boolean hasRings() {
        return false;
    }

    /** What this machine offers, which path will be used, and why not a faster one. In reading order. */
    Map<String, String> survey();

    /** What timings in the plan store must have been taken on, to hold here with this many threads (0 for the default). */
    Machine machine(int threads);

    /**
     * Takes a second or two.
     *
     * @param traced a device's properties, as a trace gives them
     * @return nothing unless this machine has such a device
     */
    default Optional<Limits> measureLimits(Map<String, ?> traced) {
        return Optional.empty();
    }

    /** What the weights take in this device's layouts, which for a few types is more than in their file. */
    long weightBytes(Network network);

    /** Copies the network's weights, so their files may be closed afterwards. */
    Program compile(Network network, ProgramOptions options);
}
