package dev.lungo.graph.plugin;

/** An input or output in one format, at its least, typical and largest shape. */
public record Port(Descriptor least, Descriptor typical, Descriptor most) {}
