package dev.lungo.cuda.rows;

import dev.lungo.cuda.attention.KvCache;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.weights.Packing;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;

/** The variants of the kernels that work on rows. */
public final class RowKernels {
    static final int ELEMENTWISE_THREADS = 256;
    static final int LOOKUP_WARPS = 4;
    static final int POOL_THREADS = 64;
    static final int HEAD_WARPS = 8;

    /** As {@code elementwise.cu} names them. */
    public enum Formula {
        COPY,
        ADD,
        MULTIPLY,
        ACTIVATE,
        GATE,
        ROTATE,
        SCALE,
        GELU,
        SOFT_CAP
    }

    private RowKernels() {}

    public static KernelSource elementwise(Formula formula, RowFormat output) {
        return KernelSource.of("elementwise", ELEMENTWISE_THREADS)
                .with("FORMULA", formula)
                .with("OUTPUT_BFLOAT", output == RowFormat.BF16);
    }

    /** For runs of this many elements. */
    public static KernelSource norm(int size, RowFormat output) {
        int threads = Math.clamp(StepShape.bucket(size) / 8, 32, 1024);
        return KernelSource.of("norm_rows", threads)
                .with("SHARE", Math.ceilDiv(size, threads))
                .with("OUTPUT_BFLOAT", output == RowFormat.BF16);
    }

    public static KernelSource lookup(Packing packing) {
        return KernelSource.of("lookup", 32 * LOOKUP_WARPS).with(packing.macros());
    }

    public static KernelSource pool() {
        return KernelSource.of("pool", POOL_THREADS);
    }

    public static KernelSource joinAttention() {
        return KernelSource.of("join_attention", 64);
    }

    public static KernelSource rotaryTable() {
        return KernelSource.of("rotary_table", 64);
    }

    public static KernelSource storeHeads(int headSize, KvType type, HeadSteps steps) {
        Rope rope = steps.rope();
        return KernelSource.of("store_heads", 32 * HEAD_WARPS)
                .with(KvCache.macros(headSize, type))
                .with("NORMED", steps.keyNorm() != null)
                .with("ROTATED", rope == null ? 0 : rope.rotatedElements())
                .with("NEIGHBOURS", rope != null && rope.pairing() == Rope.Pairing.NEIGHBOURS);
    }
}
