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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Turns a layout's description into the instructions that decode it, for a tile or for a whole unpacking kernel. */
final class CodeUnpacker {
    private static final int EACH_BYTE = 0x01010101;

    private final Assembler asm;
    private final PanelLayout layout;
    private final Codes codes;
    private final int lanes;
    private final Map<Integer, Vec> heldMasks = new HashMap<>();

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

    /** Runs the body with the masks that most of these steps use in registers, which halves their loads. */
    void withMasks(int firstStep, int steps, int spareRegisters, Runnable body) {
        Map<Integer, Integer> uses = new TreeMap<>();
        for (List<Field> fields : codes.steps().subList(firstStep, firstStep + steps)) {
            for (Field field : fields) {
                if (field.width() < 8) {
                    uses.merge(field.sourceMask() * EACH_BYTE, 1, Integer::sum);
                }
            }
        }
        uses.forEach((mask, count) -> {
            if (count >= 4 && heldMasks.size() < spareRegisters) {
                Vec held = asm.borrow("mask");
                asm.load(held, asm.splat(mask));
                heldMasks.put(mask, held);
            }
        });
        body.run();
        heldMasks.values().forEach(Vec::close);
        heldMasks.clear();
    }

    /** Four codes in each lane. */
    void codes(Vec to, Mem unit, int step, int vector) {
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

    void factor(Vec to, Mem unit, Factor factor, int vector) {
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

    /** The kernel behind {@code PanelKernels.Unpacker}. */
    void generate(PanelLayout unpacked) {
        Gpr unit = asm.argument();
        Gpr units = asm.argument();
        Gpr target = asm.argument();
        asm.repeat(units, () -> {
            for (int block = 0; block < layout.inputs() / unpacked.inputs(); block++) {
                for (int v = 0; v < VECTORS; v++) {
                    unpackBlock(unit.at(0), block, v, unpacked, target);
                }
                asm.add(target, unpacked.unitBytes(VECTORS * lanes));
            }
            asm.add(unit, layout.unitBytes(VECTORS * lanes));
        });
    }

    private void unpackBlock(Mem unit, int block, int vector, PanelLayout unpacked, Gpr target) {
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

    private void cell(Vec to, Mem unit, Factor factor, int vector) {
        switch (factor.kind()) {
            case E8M0_BYTE ->
                powerOfTwo(to, unit.plus(layout.byteOffset(factor.cell(), vector * lanes, VECTORS * lanes)));
            case F16_HALF ->
                asm.emit(VCVTPH2PS, to, unit.plus(layout.halfOffset(factor.cell(), vector * lanes, VECTORS * lanes)));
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

    private void gather(Vec to, List<Field> fields, int repeat, Mem unit, int vector) {
        extract(to, fields.getFirst(), repeat, unit, vector);
        for (Field field : fields.subList(1, fields.size())) {
            try (Vec part = asm.borrow("part")) {
                extract(part, field, repeat, unit, vector);
                asm.emit(VPOR, to, to, part);
            }
        }
    }

    /** Shifts move whole words, so the mask first drops whatever would cross into a neighbouring byte. */
    private void extract(Vec to, Field field, int repeat, Mem unit, int vector) {
        Mem word = word(unit, field.word(), vector);
        Vec mask = heldMasks.get(field.sourceMask() * repeat);
        if (mask == null) {
            asm.load(to, asm.splat(field.sourceMask() * repeat));
        }
        asm.emit(VPAND, to, mask == null ? to : mask, word);
        if (field.from() != field.to()) {
            asm.emit(field.from() > field.to() ? VPSRLD : VPSLLD, to, to, Math.abs(field.from() - field.to()));
        }
    }

    private Mem word(Mem unit, int word, int vector) {
        return unit.plus(layout.wordOffset(word, vector * lanes, VECTORS * lanes));
    }
}
