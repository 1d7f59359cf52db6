package dev.lungo.cpu.x86;

/** Generated code, ready to run. Each kernel names its own arguments and ignores the rest. */
public interface Kernel {
    void call(long a, long b, long c, long d, long e, long f, long g, long h);
}
