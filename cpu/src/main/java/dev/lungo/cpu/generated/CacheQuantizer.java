package dev.lungo.cpu.generated;

import static dev.lungo.cpu.x86.VectorOp.VCVTPS2DQ;
import static dev.lungo.cpu.x86.VectorOp.VDIVPS;
import static dev.lungo.cpu.x86.VectorOp.VMAXPS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPAND;
import static dev.lungo.cpu.x86.VectorOp.VPMAXSD;
import static dev.lungo.cpu.x86.VectorOp.VPOR;
import static dev.lungo.cpu.x86.VectorOp.VPSRAD;
import static dev.lungo.cpu.x86.VectorOp.VPSUBD;
import static dev.lungo.graph.backend.KvType.BLOCK;
import static dev.lungo.graph.backend.KvType.SCALE_BYTES;
import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.reference.KvCodec;
import dev.lungo.cpu.reference.RowCodec;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.NarrowOps;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;

/** The writer of a Q8_0 cache. Each block is rounded onto the stack, and copied from there to its places. */
final class CacheQuantizer {
    private final Assembler asm;
    private final KvLayout layout;
    private final Vecs block;
    private final Mem codes;
    private final Mem scale;

    CacheQuantizer(Assembler asm, KvLayout layout) {
        this.asm = asm;
        this.layout = layout;
        block = asm.borrow("block", BLOCK / asm.target().lanes());
        codes = asm.local(BLOCK);
        scale = asm.local(SCALE_BYTES * asm.target().lanes());
    }

    void write(Gpr key, Gpr value, Gpr keyDestination, Gpr valueDestination) {
        Gpr slotInPage = asm.register();
        asm.mov(slotInPage, keyDestination);
        NarrowOps.keepBits(asm, slotInPage, PAGE - 1);
        for (int first = 0; first < layout.headSize(); first += BLOCK) {
            quantize(key, first);
            asm.copyScalar(keyDestination.at(slotInPage, layout.keyScalesOffset(first / BLOCK)), scale, SCALE_BYTES);
            for (int i = first; i < Math.min(first + BLOCK, layout.headSize()); i++) {
                NarrowOps.copyByte(asm, keyDestination.at(i * layout.keyElementStrideBytes()), codes.plus(i - first));
            }
            quantize(value, first);
            asm.copyScalar(valueDestination.at(layout.valueScaleOffset(first / BLOCK)), scale, SCALE_BYTES);
            for (int i = first; i < Math.min(first + BLOCK, layout.paddedHeadSize()); i += 4) {
                asm.copyScalar(valueDestination.at(i), codes.plus(i - first), 4);
            }
        }
    }

    private void quantize(Gpr floats, int first) {
        int lanes = asm.target().lanes();
        try (Vec peak = asm.borrow("peak");
                Vec unfit = asm.borrow("unfit");
                Vec inverse = asm.borrow("inverse");
                Vec x = asm.borrow("x")) {
            // Magnitudes order as their bits do, and compared that way a NaN is above every limit.
            asm.zero(peak);
            for (int v = 0; v < block.size(); v++) {
                int element = first + v * lanes;
                asm.load(block.get(v), floats.at(4 * element), layout.headSize() - element);
                asm.emit(VPAND, x, block.get(v), asm.splat(Integer.MAX_VALUE));
                asm.emit(VPMAXSD, peak, peak, x);
            }
            asm.reduce(VPMAXSD, peak);
            asm.load(unfit, asm.splat(KvCodec.LARGEST_PEAK));
            asm.emit(VPSUBD, unfit, unfit, peak);
            asm.emit(VPSRAD, unfit, unfit, 31);

            asm.load(inverse, asm.splat(127f));
            asm.emit(VDIVPS, x, peak, inverse);
            asm.emit(VPOR, x, x, unfit);
            asm.storeAsF16(scale, x);
            asm.emit(VMAXPS, peak, peak, asm.splat(RowCodec.SMALLEST_PEAK));
            asm.emit(VDIVPS, inverse, inverse, peak);
            for (int v = 0; v < block.size(); v++) {
                asm.emit(VMULPS, block.get(v), block.get(v), inverse);
                asm.emit(VCVTPS2DQ, block.get(v), block.get(v));
                asm.emit(VPOR, block.get(v), block.get(v), unfit);
            }
        }
        asm.storeAsBytes(codes, block);
    }
}
