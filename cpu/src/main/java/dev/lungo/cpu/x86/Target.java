package dev.lungo.cpu.x86;

/**
 * The x86-64 extensions that generated code may use, beyond AVX2, FMA and F16C.
 *
 * @param zen4 whether to start from the plans that suit that core, which changes no result
 */
public record Target(boolean avx512, boolean vnni, boolean bf16, boolean zen4) {
    public static final Target AVX2 = new Target(false, false, false, false);

    /** Floats in a vector. */
    public int lanes() {
        return avx512 ? 16 : 8;
    }

    public int vectorBytes() {
        return 4 * lanes();
    }

    public int vectorRegisters() {
        return avx512 ? 32 : 16;
    }
}
