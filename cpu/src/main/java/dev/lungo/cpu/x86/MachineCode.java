package dev.lungo.cpu.x86;

/** A function's constants followed by its instructions. It runs at any address that is a multiple of 64. */
public record MachineCode(byte[] image, int entryOffset) {}
