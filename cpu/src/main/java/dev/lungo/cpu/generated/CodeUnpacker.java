package dev.lungo.cpu.generated;

import static dev.lungo.cpu.generated.GeneratedPanels.VECTORS;
import static dev.lungo.cpu.x86.VectorOp.VCVTDQ2PS;
import static dev.lungo.cpu.x86.VectorOp.VCVTPH2PS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;
import static dev.lungo.cpu.x86.VectorOp.VPADDD;
import static dev.lungo.cpu.x86.VectorOp.VPAND;
import static dev.lungo.cpu.x86.VectorOp.VPMAXSD;
import static dev.lungo.cpu.x86.VectorOp.VPMOVZXBD;
import static dev.lungo.cpu.x86.VectorOp.VPOR;
import static dev.lungo.cpu.x86.VectorOp.VPSHUFB;
import static dev.lungo.cpu.x86.VectorOp.VPSLLD;
import static dev.lungo.cpu.x86.VectorOp.VPSRAD;
import static dev.lungo.cpu.x86.VectorOp.VPSRLD;
import static dev.lungo.cpu.x86.VectorOp.VPXOR;

import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.cpu.panel.PanelLayout.Factor;
import dev.lungo.cpu.panel.PanelLayout.Field;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.cpu.x86.Vec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Turns a layout's description into the instructions that decode it, for a tile or for a whole unpacking kernel. */
final class CodeUnpacker {
    private static final int EACH_BYTE = 0x01010101;

    private final Assembler asm;
    private final PanelLayout layout;
    private final Codes codes;
    private final int lanes;

    CodeUnpacker(Assembler asm, PanelLayout layout) {
        this.asm = asm;
        this.layout = layout;
        codes = (Codes) layout.content();
        lanes = asm.target().lanes();
    }

    /** VNNI multiplies unsigned weights, so there signed codes are raised by 128. */
    boolean raisesCodes() {
        return codes.signed() && asm.target().vnni();
    }

    /** Four codes in each lane. */
    void codes(Vec to, Gpr unit, int step, int vector) {
        List<Field> fields = codes.steps().get(step);
        if (fields.getFirst().width() == 8) {
            asm.load(to, word(unit, fields.getFirst().word(), vector));
        } else {
            gather(to, fields, EACH_BYTE, unit, vector);
        }
        if (!codes.table().isEmpty()) {
            lookUp(to);
        } else if (raisesCodes()) {
            asm.emit(VPXOR, to, to, asm.splat(0x80808080));
        }
    }

    private void lookUp(Vec indices) {
        int[] words = new int[lanes];
        ByteBuffer.wrap(codes.shuffleTable(raisesCodes() ? 128 : 0, 4 * lanes))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer()
                .get(words);
        try (Vec table = asm.borrow("table")) {
            asm.load(table, asm.constant(words));
            asm.emit(VPSHUFB, indices, table, indices);
        }
    }

    void factor(Vec to, Gpr unit, Factor factor, int vector) {
        if (factor.multiplier().isEmpty()) {
            cell(to, unit, factor, vector);
            return;
        }
        if (factor.signedMultiplier()) {
            Field field = factor.multiplier().getFirst();
            asm.load(to, word(unit, field.word(), vector));
            asm.emit(VPSLLD, to, to, 32 - field.from() - field.width());
            asm.emit(VPSRAD, to, to, 32 - field.width());
        } else {
            gather(to, factor.multiplier(), 1, unit, vector);
        }
        if (factor.bias() != 0) {
            asm.emit(VPADDD, to, to, asm.splat(factor.bias()));
        }
        asm.emit(VCVTDQ2PS, to, to);
        try (Vec cell = asm.borrow("cell")) {
            cell(cell, unit, factor, vector);
            asm.emit(VMULPS, to, to, cell);
        }
    }

    /** The kernel behind {@link PanelKernels.Unpacker}. */
    void generate(PanelLayout unpacked) {
        Gpr unit = asm.argument();
        Gpr units = asm.argument();
        Gpr target = asm.argument();
        asm.repeat(units, () -> {
            for (int block = 0; block < layout.inputs() / unpacked.inputs(); block++) {
                for (int v = 0; v < VECTORS; v++) {
                    unpackBlock(unit, block, v, unpacked, target);
                }
                asm.add(target, unpacked.unitBytes(VECTORS * lanes));
            }
            asm.add(unit, layout.unitBytes(VECTORS * lanes));
        });
    }

    private void unpackBlock(Gpr unit, int block, int vector, PanelLayout unpacked, Gpr target) {
        int groups = 8 / codes.stepsPerGroup();
        List<Factor> factors = new ArrayList<>(codes.scales().subList(block * groups, (block + 1) * groups));
        if (!codes.minimums().isEmpty()) {
            factors.addAll(codes.minimums().subList(block * groups, (block + 1) * groups));
        }
        try (Vec value = asm.borrow("value")) {
            for (int word = 0; word < 8 + factors.size(); word++) {
                if (word < 8) {
                    codes(value, unit, 8 * block + word, vector);
                } else {
                    factor(value, unit, factors.get(word - 8), vector);
                }
                asm.store(target.at(unpacked.wordOffset(word, vector * lanes, VECTORS * lanes)), value);
            }
        }
    }

    private void cell(Vec to, Gpr unit, Factor factor, int vector) {
        switch (factor.kind()) {
            case E8M0_BYTE ->
                powerOfTwo(to, unit.at(layout.byteOffset(factor.cell(), vector * lanes, VECTORS * lanes)));
            case F16_HALF ->
                asm.emit(VCVTPH2PS, to, unit.at(layout.halfOffset(factor.cell(), vector * lanes, VECTORS * lanes)));
            case F32_WORD -> asm.load(to, word(unit, factor.cell(), vector));
        }
    }

    /** 2^(e - 128) has the bits (e - 1) << 23, but for the subnormals at 0 and 1, where (e + 1) << 21 is larger. */
    private void powerOfTwo(Vec to, Mem exponents) {
        try (Vec subnormal = asm.borrow("subnormal")) {
            asm.emit(VPMOVZXBD, to, exponents);
            asm.emit(VPSLLD, subnormal, to, 21);
            asm.emit(VPADDD, subnormal, subnormal, asm.splat(1 << 21));
            asm.emit(VPSLLD, to, to, 23);
            asm.emit(VPADDD, to, to, asm.splat(-1 << 23));
            asm.emit(VPMAXSD, to, to, subnormal);
        }
    }

    private void gather(Vec to, List<Field> fields, int repeat, Gpr unit, int vector) {
        extract(to, fields.getFirst(), repeat, unit, vector);
        for (Field field : fields.subList(1, fields.size())) {
            try (Vec part = asm.borrow("part")) {
                extract(part, field, repeat, unit, vector);
                asm.emit(VPOR, to, to, part);
            }
        }
    }

    /** Shifts move whole words, and the mask then drops whatever crossed into a neighbouring byte. */
    private void extract(Vec to, Field field, int repeat, Gpr unit, int vector) {
        asm.load(to, word(unit, field.word(), vector));
        if (field.from() != field.to()) {
            asm.emit(field.from() > field.to() ? VPSRLD : VPSLLD, to, to, Math.abs(field.from() - field.to()));
        }
        asm.emit(VPAND, to, to, asm.splat(field.mask() * repeat));
    }

    private Mem word(Gpr unit, int word, int vector) {
        return unit.at(layout.wordOffset(word, vector * lanes, VECTORS * lanes));
    }
}
