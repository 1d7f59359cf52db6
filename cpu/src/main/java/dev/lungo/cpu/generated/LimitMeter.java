package dev.lungo.cpu.generated;

import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Kernel;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.NativeLoader;
import dev.lungo.cpu.x86.Target;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import dev.lungo.cpu.x86.VectorOp;
import dev.lungo.graph.backend.Limits;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Measures how fast a pool can read memory and multiply, with loops that do nothing else. The best pass counts. */
public final class LimitMeter {
    private static final int STREAMS = 4;
    /** Not a power of two, at which the streams would share cache sets. */
    private static final int STREAM_BYTES = 219 * 4096;

    private static final int PIECE_BYTES = STREAMS * STREAM_BYTES;
    /** About 512 MiB, which no cache holds. */
    private static final int PIECES = 150;

    private static final int PREFETCH_BYTES = 1024;
    private static final int LINE = 64;
    private static final int PASSES = 10;
    /** Enough independent sums to hide the latency of two multipliers. */
    private static final int SUMS = 12;

    private static final int ROUNDS = 100_000;
    private static final int CHUNKS_PER_THREAD = 32;

    private final Target target;
    private final CodeCache cache;
    private final WorkerPool pool;

    private LimitMeter(Target target, CodeCache cache, WorkerPool pool) {
        this.target = target;
        this.cache = cache;
        this.pool = pool;
    }

    /** @param target null where no code can be generated, and then only reading is measured */
    public static Limits measure(@Nullable Target target, WorkerPool pool) {
        try (NativeMemory memory = NativeMemory.dense()) {
            // Pages that were never written would all be one page of zeros.
            long data =
                    memory.allocate((long) PIECES * PIECE_BYTES).fill((byte) 1).address();
            if (target == null) {
                return new Limits(
                        PIECE_BYTES
                                * chunksPerNanosecond(
                                        pool, PIECES, (piece, _) -> readInJava(data + (long) piece * PIECE_BYTES)),
                        Map.of());
            }
            try (CodeCache cache = new CodeCache(target, new NativeLoader())) {
                LimitMeter meter = new LimitMeter(target, cache, pool);
                return new Limits(meter.read(data), meter.peaks());
            }
        }
    }

    private double read(long data) {
        Kernel kernel = cache.get("read", asm -> {
            Gpr piece = asm.argument();
            Gpr offset = asm.register();
            Vec sink = asm.borrow("sink");
            asm.forRange(offset, STREAM_BYTES, LINE, () -> {
                for (int stream = 0; stream < STREAMS; stream++) {
                    Mem line = new Mem(piece, offset, stream * STREAM_BYTES);
                    asm.prefetch(line.plus(PREFETCH_BYTES));
                    for (int at = 0; at < LINE; at += target.vectorBytes()) {
                        asm.load(sink, line.plus(at));
                    }
                }
            });
        });
        return PIECE_BYTES
                * chunksPerNanosecond(
                        pool,
                        PIECES,
                        (piece, _) -> kernel.call(data + (long) piece * PIECE_BYTES, 0, 0, 0, 0, 0, 0, 0));
    }

    private Map<String, Double> peaks() {
        Map<String, Double> peaks = new TreeMap<>();
        peaks.put("f32", peak(VectorOp.VFMADD231PS, 1));
        peaks.put("int8", peak(target.vnni() ? VectorOp.VPDPBUSD : VectorOp.VPMADDUBSW, 4));
        if (target.bf16()) {
            peaks.put("bf16", peak(VectorOp.VDPBF16PS, 2));
        }
        return peaks;
    }

    private double peak(VectorOp multiply, int productsPerLane) {
        Kernel kernel = cache.get(multiply, asm -> {
            Vecs sums = asm.borrow("sum", SUMS);
            Vec factor = asm.borrow("factor");
            Vec product = asm.borrow("product");
            asm.zero(factor);
            for (int i = 0; i < SUMS; i++) {
                asm.zero(sums.get(i));
            }
            asm.forRange(asm.register(), ROUNDS, 1, () -> {
                for (int i = 0; i < SUMS; i++) {
                    if (multiply == VectorOp.VPMADDUBSW) {
                        asm.emit(multiply, product, factor, factor);
                        asm.emit(VectorOp.VPADDW, sums.get(i), sums.get(i), product);
                    } else {
                        asm.emit(multiply, sums.get(i), factor, factor);
                    }
                }
            });
        });
        double operations = 2.0 * productsPerLane * target.lanes() * SUMS * ROUNDS;
        return operations
                * chunksPerNanosecond(
                        pool, CHUNKS_PER_THREAD * pool.size(), (_, _) -> kernel.call(0, 0, 0, 0, 0, 0, 0, 0));
    }

    private static void readInJava(long piece) {
        int sum = 0;
        for (int offset = 0; offset < STREAM_BYTES; offset += LINE) {
            for (int stream = 0; stream < STREAMS; stream++) {
                sum += Raw.getInt(piece + (long) stream * STREAM_BYTES + offset);
            }
        }
        // Otherwise the compiler could drop the reads.
        Raw.putFloat(piece, 0, sum);
    }

    private static double chunksPerNanosecond(WorkerPool pool, int chunks, WorkerPool.Loop body) {
        long best = Long.MAX_VALUE;
        for (int pass = 0; pass < PASSES; pass++) {
            long start = System.nanoTime();
            pool.parallelFor(chunks, body);
            best = Math.min(best, System.nanoTime() - start);
        }
        return (double) chunks / best;
    }
}
