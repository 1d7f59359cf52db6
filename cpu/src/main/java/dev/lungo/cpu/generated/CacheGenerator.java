package dev.lungo.cpu.generated;

import static dev.lungo.cpu.attention.AttentionKernels.SCORE_ROW_BYTES;
import static dev.lungo.cpu.x86.VectorOp.VCVTPH2PS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMOVUPS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.cpu.attention.AttentionKernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import dev.lungo.graph.backend.KvType;

/** The kernels that touch the KV cache: its writer, and attention's two small matrix products. */
final class CacheGenerator {
    private static final int PREFETCH_BYTES = 2048;

    /** More independent sums than this hide no more latency. */
    private static final int MAX_VECTORS = 8;

    private final Assembler asm;
    private final KvLayout layout;
    private final int lanes;
    private final int vectorBytes;
    /** What one vector's worth of elements takes in the cache. */
    private final int cachedBytes;

    CacheGenerator(Assembler asm, KvLayout layout) {
        this.asm = asm;
        this.layout = layout;
        lanes = asm.target().lanes();
        vectorBytes = asm.target().vectorBytes();
        cachedBytes = lanes * layout.type().bytes();
    }

    /** The kernel behind {@link KvWriter}. */
    void write() {
        Gpr key = asm.argument();
        Gpr value = asm.argument();
        Gpr keyDestination = asm.argument();
        Gpr valueDestination = asm.argument();
        int elementBytes = layout.type().bytes();
        Mem rounded = asm.local(layout.valueBytes());
        round(key, rounded);
        round(value, valueDestination.at(0));
        for (int i = 0; i < layout.headSize(); i++) {
            asm.copyScalar(
                    keyDestination.at(i * layout.keyElementStrideBytes()),
                    rounded.plus(i * elementBytes),
                    elementBytes);
        }
    }

    private void round(Gpr from, Mem to) {
        try (Vec x = asm.borrow("x")) {
            for (int v = 0; v < layout.paddedHeadSize() / lanes; v++) {
                asm.load(x, from.at(v * vectorBytes), layout.headSize() - v * lanes);
                switch (layout.type()) {
                    case F32 -> asm.store(to.plus(v * cachedBytes), x);
                    case F16 -> asm.storeAsF16(to.plus(v * cachedBytes), x);
                }
            }
        }
    }

    /** {@link AttentionKernels#scores}: lanes are positions, and the loop runs over a head's elements. */
    void scores(int rows, float scale) {
        Gpr queries = asm.argument();
        Gpr keys = asm.argument();
        Gpr pages = asm.argument();
        Gpr scores = asm.argument();
        Gpr element = asm.register();
        Gpr key = asm.register();
        int queryBytes = AttentionKernels.queryBytes(layout);
        int stride = layout.keyElementStrideBytes();
        int unroll = Integer.lowestOneBit(layout.headSize() | 4);
        asm.repeat(pages, () -> {
            inPasses(rows, PAGE / lanes, (first, sums) -> {
                forEachSum(rows, sums, (_, _, sum) -> asm.zero(sum));
                asm.lea(key, keys.at(first * cachedBytes));
                asm.forRange(element, 4 * layout.headSize(), 4 * unroll, () -> {
                    for (int i = 0; i < unroll; i++) {
                        prefetch(key.at(i * stride), first == 0 ? stride : 0);
                        accumulate(rows, sums, queries.at(element, 4 * i), queryBytes, key.at(i * stride));
                    }
                    asm.add(key, unroll * stride);
                });
                forEachSum(rows, sums, (row, v, sum) -> {
                    asm.emit(VMULPS, sum, sum, asm.splat(scale));
                    asm.store(scores.at(row * SCORE_ROW_BYTES + (first + v) * vectorBytes), sum);
                });
            });
            asm.add(keys, layout.keyPageBytes());
            asm.add(scores, 4 * PAGE);
        });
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
        inPasses(rows, layout.paddedHeadSize() / lanes, (first, sums) -> {
            forEachSum(
                    rows,
                    sums,
                    (row, v, sum) -> asm.load(sum, partials.at(row * partialBytes + (first + v) * vectorBytes)));
            asm.mov(score, scores);
            asm.lea(value, values.at(first * cachedBytes));
            asm.mov(left, positions);
            asm.repeat(left, () -> {
                prefetch(value.at(0), first == 0 ? layout.valueBytes() : 0);
                accumulate(rows, sums, score.at(0), SCORE_ROW_BYTES, value.at(0));
                asm.add(score, 4);
                asm.add(value, layout.valueBytes());
            });
            forEachSum(
                    rows,
                    sums,
                    (row, v, sum) -> asm.store(partials.at(row * partialBytes + (first + v) * vectorBytes), sum));
        });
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
    private void accumulate(int rows, Vecs sums, Mem scalars, int rowBytes, Mem cached) {
        int vectors = sums.size() / rows;
        boolean holdVectors = vectors <= rows;
        try (Vecs held = asm.borrow("held", Math.min(rows, vectors));
                Vec passing = asm.borrow("passing")) {
            for (int h = 0; h < held.size(); h++) {
                operand(held.get(h), holdVectors, h, scalars, rowBytes, cached);
            }
            for (int p = 0; p < Math.max(rows, vectors); p++) {
                operand(passing, !holdVectors, p, scalars, rowBytes, cached);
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

    private void operand(Vec to, boolean vector, int index, Mem scalars, int rowBytes, Mem cached) {
        if (vector) {
            asm.emit(layout.type() == KvType.F16 ? VCVTPH2PS : VMOVUPS, to, cached.plus(index * cachedBytes));
        } else {
            asm.broadcast(to, scalars.plus(index * rowBytes));
        }
    }

    private void prefetch(Mem from, int bytes) {
        for (int line = 0; line < bytes; line += 64) {
            asm.prefetch(from.plus(PREFETCH_BYTES + line));
        }
    }
}
