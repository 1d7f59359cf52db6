package dev.lungo.cpu.generated;

import static dev.lungo.cpu.attention.AttentionKernels.SCORE_ROW_BYTES;
import static dev.lungo.cpu.x86.VectorOp.VCVTDQ2PS;
import static dev.lungo.cpu.x86.VectorOp.VCVTPH2PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD213PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPMOVSXBD;
import static dev.lungo.graph.backend.KvType.BLOCK;
import static dev.lungo.graph.backend.KvType.SCALE_BYTES;
import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.cpu.attention.AttentionKernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.NarrowOps;
import dev.lungo.cpu.x86.Operand;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import dev.lungo.graph.backend.KvType;

/** Attention's two small matrix products, which read the KV cache. */
final class AttentionGenerator {
    private static final int PREFETCH_BYTES = 2048;

    /** More independent sums than this hide no more latency. */
    private static final int MAX_VECTORS = 8;

    private final Assembler asm;
    private final KvLayout layout;
    private final boolean scaled;
    private final int lanes;
    private final int vectorBytes;
    /** What one vector's worth of elements takes in the cache. */
    private final int cachedBytes;

    AttentionGenerator(Assembler asm, KvLayout layout) {
        this.asm = asm;
        this.layout = layout;
        scaled = layout.type() == KvType.Q8_0;
        lanes = asm.target().lanes();
        vectorBytes = asm.target().vectorBytes();
        cachedBytes = lanes * layout.type().bytes();
    }

    /** {@link AttentionKernels#scores}: lanes are positions, and the loop runs over a head's elements. */
    void scores(int rows, float scale) {
        Gpr queries = asm.argument();
        Gpr keys = asm.argument();
        Gpr pages = asm.argument();
        Gpr scores = asm.argument();
        Gpr values = asm.argument();
        Gpr element = asm.register();
        Gpr key = asm.register();
        int queryBytes = AttentionKernels.queryBytes(layout);
        int stride = layout.keyElementStrideBytes();
        int span = scaled ? BLOCK : layout.headSize();
        asm.repeat(pages, () -> {
            inPasses(rows, PAGE / lanes, (first, sums) -> {
                Mem output = scores.at(first * vectorBytes);
                asm.lea(key, keys.at(first * cachedBytes));
                for (int start = 0; start < layout.headSize(); start += span) {
                    Mem query = queries.at(element, 4 * start);
                    int count = Math.min(span, layout.headSize() - start);
                    int unroll = Integer.lowestOneBit(count | 4);
                    forEachSum(rows, sums, (_, _, sum) -> asm.zero(sum));
                    asm.forRange(element, 4 * count, 4 * unroll, () -> {
                        for (int i = 0; i < unroll; i++) {
                            Mem cached = key.at(i * stride);
                            int newBytes = first == 0 && i * stride % 64 == 0 ? stride : 0;
                            prefetch(cached.plus(PREFETCH_BYTES), newBytes);
                            // A second stream costs little, and mix then finds its values in the cache.
                            prefetch(values.at(i * stride), newBytes);
                            accumulate(rows, sums, query.plus(4 * i), queryBytes, (to, v) -> widen(to, cached, v));
                        }
                        asm.add(key, unroll * stride);
                        if (first == 0) {
                            asm.add(values, unroll * stride);
                        }
                    });
                    if (scaled) {
                        Mem scales = keys.at(layout.keyScalesOffset(start / BLOCK) + first * lanes * SCALE_BYTES);
                        prefetch(scales.plus(PREFETCH_BYTES), first == 0 ? PAGE * SCALE_BYTES : 0);
                        addBlock(rows, sums, scales, scale, start == 0, output);
                    } else {
                        forEachSum(rows, sums, (row, v, sum) -> {
                            asm.emit(VMULPS, sum, sum, asm.splat(scale));
                            asm.store(output.plus(row * SCORE_ROW_BYTES + v * vectorBytes), sum);
                        });
                    }
                }
            });
            asm.add(keys, layout.keyPageBytes());
            asm.add(scores, 4 * PAGE);
        });
    }

    /** A block's sums are over bare codes, so its scales cost one multiplication per score, not one per element. */
    private void addBlock(int rows, Vecs sums, Mem scales, float scale, boolean firstBlock, Mem scores) {
        int vectors = sums.size() / rows;
        try (Vec factor = asm.borrow("factor")) {
            for (int v = 0; v < vectors; v++) {
                asm.emit(VCVTPH2PS, factor, scales.plus(v * lanes * SCALE_BYTES));
                asm.emit(VMULPS, factor, factor, asm.splat(scale));
                for (int row = 0; row < rows; row++) {
                    Vec sum = sums.get(row * vectors + v);
                    Mem score = scores.plus(row * SCORE_ROW_BYTES + v * vectorBytes);
                    if (firstBlock) {
                        asm.emit(VMULPS, sum, sum, factor);
                    } else {
                        asm.emit(VFMADD213PS, sum, factor, score);
                    }
                    asm.store(score, sum);
                }
            }
        }
    }

    /** {@link AttentionKernels#mix}: lanes are a head's elements, and the loop runs over positions. */
    void mix(int rows) {
        Gpr scores = asm.argument();
        Gpr values = asm.argument();
        Gpr positions = asm.argument();
        Gpr partials = asm.argument();
        Gpr score = asm.register();
        Gpr value = asm.register();
        Gpr left = asm.register();
        int partialBytes = AttentionKernels.partialBytes(layout);
        Mem spilledScale = asm.local(vectorBytes);
        inPasses(rows, layout.paddedHeadSize() / lanes, (first, sums) -> {
            forEachSum(
                    rows,
                    sums,
                    (row, v, sum) -> asm.load(sum, partials.at(row * partialBytes + (first + v) * vectorBytes)));
            asm.mov(score, scores);
            asm.lea(value, values.at(first * cachedBytes));
            asm.mov(left, positions);
            asm.repeat(left, () -> {
                prefetch(value.at(PREFETCH_BYTES), first == 0 ? layout.valueBytes() : 0);
                Mem cached = value.at(0);
                if (!scaled) {
                    accumulate(rows, sums, score.at(0), SCORE_ROW_BYTES, (to, v) -> widen(to, cached, v));
                } else if (asm.freeRegisters() > Math.min(rows, sums.size() / rows) + 1) {
                    try (Vec scale = asm.borrow("scale")) {
                        accumulate(rows, sums, score.at(0), SCORE_ROW_BYTES, scaledValue(cached, first, scale));
                    }
                } else {
                    accumulate(rows, sums, score.at(0), SCORE_ROW_BYTES, scaledValue(cached, first, spilledScale));
                }
                asm.add(score, 4);
                asm.add(value, layout.valueBytes());
            });
            forEachSum(
                    rows,
                    sums,
                    (row, v, sum) -> asm.store(partials.at(row * partialBytes + (first + v) * vectorBytes), sum));
        });
    }

    /**
     * A code times its scale is exact, and is made once for all rows. Scaling each row's weight instead would save work
     * only for few rows, and both ways cannot be had: they round differently.
     *
     * @param cached the pass's first vector, which is vector {@code first} of the value
     * @param scale where the current block's scale is kept
     */
    private Loader scaledValue(Mem cached, int first, Operand scale) {
        return (to, v) -> {
            int element = (first + v) * lanes;
            if (v == 0 || element % BLOCK == 0) {
                Mem half = cached.plus(layout.valueScaleOffset(element / BLOCK) - first * cachedBytes);
                switch (scale) {
                    case Vec register -> NarrowOps.broadcastF16(asm, register, half);
                    case Mem spilled -> {
                        NarrowOps.broadcastF16(asm, to, half);
                        asm.store(spilled, to);
                    }
                }
            }
            widen(to, cached, v);
            asm.emit(VMULPS, to, to, scale);
        };
    }

    /** Brings a pass's vectors into registers, in ascending order. */
    private interface Loader {
        void load(Vec to, int vector);
    }

    private interface Pass {
        void run(int firstVector, Vecs sums);
    }

    private interface SumAction {
        void run(int row, int vector, Vec sum);
    }

    /** Covers the vectors in as few passes as the registers allow. */
    private void inPasses(int rows, int vectors, Pass pass) {
        int most = Math.min(vectors, MAX_VECTORS);
        while (rows * most + Math.min(rows, most) + 1 > asm.freeRegisters()) {
            most--;
        }
        int width = Math.ceilDiv(vectors, Math.ceilDiv(vectors, most));
        for (int first = 0; first < vectors; first += width) {
            try (Vecs sums = asm.borrow("sum", rows * Math.min(width, vectors - first))) {
                pass.run(first, sums);
            }
        }
    }

    private static void forEachSum(int rows, Vecs sums, SumAction action) {
        int vectors = sums.size() / rows;
        for (int i = 0; i < sums.size(); i++) {
            action.run(i / vectors, i % vectors, sums.get(i));
        }
    }

    /** Adds each row's scalar times each cached vector. The fewer of the two wait in registers for the others. */
    private void accumulate(int rows, Vecs sums, Mem scalars, int rowBytes, Loader cached) {
        int vectors = sums.size() / rows;
        boolean holdVectors = vectors <= rows;
        Loader scalar = (to, row) -> asm.broadcast(to, scalars.plus(row * rowBytes));
        try (Vecs held = asm.borrow("held", Math.min(rows, vectors));
                Vec passing = asm.borrow("passing")) {
            for (int h = 0; h < held.size(); h++) {
                (holdVectors ? cached : scalar).load(held.get(h), h);
            }
            for (int p = 0; p < Math.max(rows, vectors); p++) {
                (holdVectors ? scalar : cached).load(passing, p);
                for (int h = 0; h < held.size(); h++) {
                    asm.emit(
                            VFMADD231PS,
                            sums.get(holdVectors ? p * vectors + h : h * vectors + p),
                            held.get(h),
                            passing);
                }
            }
        }
    }

    /** One vector of the cache as floats, before any scale. */
    private void widen(Vec to, Mem cached, int vector) {
        Mem from = cached.plus(vector * cachedBytes);
        switch (layout.type()) {
            case F32 -> asm.load(to, from);
            case F16 -> asm.emit(VCVTPH2PS, to, from);
            case Q8_0 -> {
                asm.emit(VPMOVSXBD, to, from);
                asm.emit(VCVTDQ2PS, to, to);
            }
        }
    }

    private void prefetch(Mem from, int bytes) {
        for (int line = 0; line < bytes; line += 64) {
            asm.prefetch(from.plus(line));
        }
    }
}
