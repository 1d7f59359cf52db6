package dev.lungo.cpu.x86;

/** What a vector instruction can read. */
public sealed interface Operand permits Vec, Mem {}
