package dev.lungo.cpu.kernel;

/** Computes one row from one or two others, which it does not overlap. */
public interface RowKernel {
    void run(long output, long first, long second);
}
