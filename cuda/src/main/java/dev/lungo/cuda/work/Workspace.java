package dev.lungo.cuda.work;

/** Scratch memory that all plans share, since one stream runs them one after another. */
public record Workspace(long address, long bytes) {
    /** What every plan may count on. NVIDIA recommends this much for cuBLASLt on its newest GPUs. */
    public static final long BASE_BYTES = 32 << 20;
}
