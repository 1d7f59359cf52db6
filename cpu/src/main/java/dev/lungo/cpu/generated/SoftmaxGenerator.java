package dev.lungo.cpu.generated;

import static dev.lungo.cpu.x86.VectorOp.VADDPS;
import static dev.lungo.cpu.x86.VectorOp.VDIVPS;
import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMAXPS;
import static dev.lungo.cpu.x86.VectorOp.VMINPS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VSUBPS;
import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.cpu.attention.AttentionKernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Vec;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The kernels that start, merge and finish the partial results of {@link AttentionKernels}. */
final class SoftmaxGenerator {
    private final Assembler asm;
    private final KvLayout layout;
    private final int lanes;
    private final int vectorBytes;
    private final int highestOffset;
    private final int totalOffset;
    private final Vec x;

    SoftmaxGenerator(Assembler asm, KvLayout layout) {
        this.asm = asm;
        this.layout = layout;
        lanes = asm.target().lanes();
        vectorBytes = asm.target().vectorBytes();
        highestOffset = AttentionKernels.highestOffset(layout);
        totalOffset = AttentionKernels.totalOffset(layout);
        x = asm.borrow("x");
    }

    void softmax() {
        Gpr scores = asm.argument();
        Gpr pages = asm.argument();
        Gpr skipped = asm.argument();
        Gpr lastUsed = asm.argument();
        Gpr partial = asm.argument();
        Gpr page = asm.register();
        Gpr left = asm.register();
        maskPage(scores.at(0), skipped, PAGE);
        asm.multiply(page, pages, 4 * PAGE);
        maskPage(scores.at(page, -4 * PAGE), lastUsed, 2 * PAGE);
        try (Vec highest = asm.borrow("highest");
                Vec total = asm.borrow("total")) {
            asm.load(highest, asm.splat(Float.NEGATIVE_INFINITY));
            forEachVector(scores, pages, page, left, at -> asm.emit(VMAXPS, highest, highest, at));
            asm.reduce(VMAXPS, highest);
            asm.zero(total);
            forEachVector(scores, pages, page, left, at -> {
                asm.load(x, at);
                asm.emit(VSUBPS, x, x, highest);
                Exponential.emit(asm, x);
                asm.store(at, x);
                asm.emit(VADDPS, total, total, x);
            });
            asm.reduce(VADDPS, total);
            asm.storeFirstLane(partial.at(highestOffset), highest);
            asm.storeFirstLane(partial.at(totalOffset), total);
        }
        asm.zero(x);
        for (int offset = 0; offset < highestOffset; offset += vectorBytes) {
            asm.store(partial.at(offset), x);
        }
    }

    /**
     * Takes the minimum with a window onto a page of -infinity, one of +infinity and another of -infinity. The minimum
     * of a NaN and anything is its second operand, so stale slots become -infinity whatever they held.
     */
    private void maskPage(Mem scores, Gpr edge, int edgeInTable) {
        int[] table = new int[3 * PAGE];
        Arrays.setAll(
                table, i -> Float.floatToRawIntBits(i / PAGE == 1 ? Float.POSITIVE_INFINITY : Float.NEGATIVE_INFINITY));
        Gpr window = asm.register();
        asm.lea(window, asm.constant(table).plus(4 * edgeInTable));
        asm.multiply(edge, edge, -4);
        for (int offset = 0; offset < 4 * PAGE; offset += vectorBytes) {
            asm.load(x, scores.plus(offset));
            asm.emit(VMINPS, x, x, window.at(edge, offset));
            asm.store(scores.plus(offset), x);
        }
    }

    private void forEachVector(Gpr scores, Gpr pages, Gpr page, Gpr left, Consumer<Mem> body) {
        asm.mov(page, scores);
        asm.mov(left, pages);
        asm.repeat(left, () -> {
            for (int offset = 0; offset < 4 * PAGE; offset += vectorBytes) {
                body.accept(page.at(offset));
            }
            asm.add(page, 4 * PAGE);
        });
    }

    void merge() {
        Gpr running = asm.argument();
        Gpr later = asm.argument();
        try (Vec runningShare = asm.borrow("running share");
                Vec laterShare = asm.borrow("later share");
                Vec y = asm.borrow("y")) {
            asm.broadcast(runningShare, running.at(highestOffset));
            asm.broadcast(laterShare, later.at(highestOffset));
            asm.emit(VMAXPS, x, runningShare, laterShare);
            asm.storeFirstLane(running.at(highestOffset), x);
            for (Vec share : List.of(runningShare, laterShare)) {
                asm.emit(VSUBPS, share, share, x);
                Exponential.emit(asm, share);
            }
            for (int offset = 0; offset < highestOffset; offset += vectorBytes) {
                asm.emit(VMULPS, x, runningShare, running.at(offset));
                asm.emit(VFMADD231PS, x, laterShare, later.at(offset));
                asm.store(running.at(offset), x);
            }
            asm.broadcast(x, running.at(totalOffset));
            asm.broadcast(y, later.at(totalOffset));
            asm.emit(VMULPS, x, x, runningShare);
            asm.emit(VFMADD231PS, x, y, laterShare);
            asm.storeFirstLane(running.at(totalOffset), x);
        }
    }

    void finish() {
        Gpr partial = asm.argument();
        Gpr output = asm.argument();
        try (Vec total = asm.borrow("total")) {
            asm.broadcast(total, partial.at(totalOffset));
            for (int element = 0; element < layout.headSize(); element += lanes) {
                asm.load(x, partial.at(4 * element));
                asm.emit(VDIVPS, x, x, total);
                asm.store(output.at(4 * element), x, layout.headSize() - element);
            }
        }
    }
}
