package dev.lungo.cpu.generated;

import static dev.lungo.cpu.x86.VectorOp.VCVTDQ2PS;
import static dev.lungo.cpu.x86.VectorOp.VCVTPS2DQ;
import static dev.lungo.cpu.x86.VectorOp.VDIVPS;
import static dev.lungo.cpu.x86.VectorOp.VMAXPS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPADDD;
import static dev.lungo.cpu.x86.VectorOp.VPAND;
import static dev.lungo.cpu.x86.VectorOp.VPMAXSD;
import static dev.lungo.cpu.x86.VectorOp.VPSLLD;
import static dev.lungo.cpu.x86.VectorOp.VPSUBD;
import static dev.lungo.graph.ir.RowFormat.BLOCK;

import dev.lungo.cpu.reference.RowCodec;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import dev.lungo.graph.ir.RowFormat;

/** Converts an F32 row to the format that a product reads, block by block. */
final class EncodeGenerator {
    private final Assembler asm;
    private final RowFormat format;
    private final Gpr output;
    private final Gpr input;
    private final Vecs block;

    EncodeGenerator(Assembler asm, RowFormat format) {
        this.asm = asm;
        this.format = format;
        output = asm.argument();
        input = asm.argument();
        block = asm.borrow("block", BLOCK / asm.target().lanes());
    }

    void generate(int width) {
        asm.forRange(asm.register(), width / BLOCK, 1, () -> {
            encode(BLOCK);
            asm.add(input, 4 * BLOCK);
            asm.add(output, format.blockBytes());
        });
        if (width % BLOCK > 0) {
            encode(width % BLOCK);
        }
    }

    private void encode(int count) {
        int lanes = asm.target().lanes();
        for (int v = 0; v < block.size(); v++) {
            asm.load(block.get(v), input.at(4 * v * lanes), count - v * lanes);
            if (format == RowFormat.BF16) {
                asm.storeAsBf16(output.at(2 * v * lanes), block.get(v));
            } else if (format != RowFormat.Q8) {
                asm.store(output.at(4 * v * lanes), block.get(v));
            }
        }
        if (format == RowFormat.Q8) {
            quantize();
        }
    }

    private void quantize() {
        try (Vec peak = asm.borrow("peak");
                Vec scale = asm.borrow("scale");
                Vec inverse = asm.borrow("inverse")) {
            // Magnitudes order as their bits do, and compared that way a NaN wins, so it is not lost.
            asm.emit(VPAND, peak, block.get(0), asm.splat(Integer.MAX_VALUE));
            for (int v = 1; v < block.size(); v++) {
                asm.emit(VPAND, scale, block.get(v), asm.splat(Integer.MAX_VALUE));
                asm.emit(VPMAXSD, peak, peak, scale);
            }
            asm.reduce(VPMAXSD, peak);
            asm.load(inverse, asm.splat(127f));
            asm.emit(VDIVPS, scale, peak, inverse);
            asm.emit(VMAXPS, peak, peak, asm.splat(RowCodec.SMALLEST_PEAK));
            asm.emit(VDIVPS, inverse, inverse, peak);
            for (int v = 0; v < block.size(); v++) {
                asm.emit(VMULPS, block.get(v), block.get(v), inverse);
                asm.emit(VCVTPS2DQ, block.get(v), block.get(v));
            }
            asm.storeFirstLane(output.at(RowFormat.Q8_SCALE), scale);
            storeSums(scale);
        }
        asm.storeAsBytes(output.at(0), block);
    }

    private void storeSums(Vec scale) {
        try (Vec sum = asm.borrow("sum")) {
            sumAndOffset(sum, block.size() / 2, RowFormat.Q8_FIRST_HALF_OFFSET);
            sumAndOffset(sum, block.size(), RowFormat.Q8_OFFSET);
            asm.emit(VCVTDQ2PS, sum, sum);
            asm.emit(VMULPS, sum, sum, scale);
            asm.storeFirstLane(output.at(RowFormat.Q8_SCALED_SUM), sum);
        }
    }

    private void sumAndOffset(Vec sum, int vectors, int field) {
        asm.load(sum, block.get(0));
        for (int v = 1; v < vectors; v++) {
            asm.emit(VPADDD, sum, sum, block.get(v));
        }
        asm.reduce(VPADDD, sum);
        try (Vec offset = asm.borrow("offset")) {
            asm.zero(offset);
            asm.emit(VPSUBD, offset, offset, sum);
            asm.emit(VPSLLD, offset, offset, 7);
            asm.storeFirstLane(output.at(field), offset);
        }
    }
}
