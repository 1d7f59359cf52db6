package dev.lungo.cpu.x86;

/** Makes machine code runnable, until it is closed. */
public interface CodeLoader extends AutoCloseable {
    Kernel load(MachineCode code);

    @Override
    default void close() {}
}
