package dev.lungo.graph.backend;

import java.util.Map;

/**
 * The most that a device was measured to do.
 *
 * @param gigabytesPerSecond read from its memory
 * @param gigaOperations a second, for each kind of arithmetic. A multiply and its add count as two
 */
public record Limits(double gigabytesPerSecond, Map<String, Double> gigaOperations) {}
