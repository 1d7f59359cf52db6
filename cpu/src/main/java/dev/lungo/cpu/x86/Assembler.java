package dev.lungo.cpu.x86;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Register;
import java.util.Arrays;

/** Vector code at the target's full width. It hides the places where AVX2 and AVX-512 say one thing in two ways. */
public final class Assembler extends ScalarAssembler {
    private static final int TAIL_MASK = Register.K1;
    private static final int FIRST_SIGN_MASK = Register.K2;
    private static final int ROUND_TO_NEAREST_EVEN = 0;

    private final Target target;
    private final VectorRegisters registers;
    private final int bytes;

    public Assembler(Target target) {
        this.target = target;
        registers = new VectorRegisters(target.vectorRegisters());
        bytes = target.vectorBytes();
    }

    public Target target() {
        return target;
    }

    public Vec borrow(String name) {
        return registers.borrow(name);
    }

    public Vecs borrow(String name, int count) {
        Vec[] borrowed = new Vec[count];
        Arrays.setAll(borrowed, _ -> registers.borrow(name));
        return new Vecs(borrowed);
    }

    public int freeRegisters() {
        return registers.free();
    }

    /** A constant vector with this word in every lane. */
    public Mem splat(int word) {
        int[] words = new int[target.lanes()];
        Arrays.fill(words, word);
        return constant(words);
    }

    public Mem splat(float value) {
        return splat(Float.floatToRawIntBits(value));
    }

    /** A constant vector with all bits set in its first lanes. */
    public Mem firstLanes(int count) {
        int[] words = new int[target.lanes()];
        Arrays.fill(words, 0, count, -1);
        return constant(words);
    }

    public void emit(VectorOp op, Vec to, Operand from) {
        code.add(
                switch (from) {
                    case Vec register -> Instruction.create(op.code(target), to.low(bytes), register.low(bytes));
                    case Mem memory -> Instruction.create(op.code(target), to.low(bytes), memory.operand());
                });
    }

    public void emit(VectorOp op, Vec to, Vec first, Operand second) {
        code.add(
                switch (second) {
                    case Vec register ->
                        Instruction.create(op.code(target), to.low(bytes), first.low(bytes), register.low(bytes));
                    case Mem memory ->
                        Instruction.create(op.code(target), to.low(bytes), first.low(bytes), memory.operand());
                });
    }

    public void emit(VectorOp op, Vec to, Vec from, int immediate) {
        code.add(Instruction.create(op.code(target), to.low(bytes), from.low(bytes), immediate));
    }

    public void zero(Vec register) {
        emit(VectorOp.VPXOR, register, register, register);
    }

    public void load(Vec to, Operand from) {
        emit(VectorOp.VMOVUPS, to, from);
    }

    /** Four bytes into every lane. */
    public void broadcast(Vec to, Mem from) {
        emit(VectorOp.VBROADCASTSS, to, from);
    }

    public void store(Mem to, Vec from) {
        int op = target.avx512() ? Code.EVEX_VMOVUPS_ZMMM512_K1Z_ZMM : Code.VEX_VMOVUPS_YMMM256_YMM;
        code.add(Instruction.create(op, to.operand(), from.low(bytes)));
    }

    /** Reads only the first {@code lanes} words, and zeroes the other lanes. */
    public void load(Vec to, Mem from, int lanes) {
        if (lanes >= target.lanes()) {
            load(to, from);
        } else if (lanes <= 0) {
            zero(to);
        } else if (target.avx512()) {
            Instruction load =
                    tailMasked(Instruction.create(VectorOp.VMOVUPS.code(target), to.low(bytes), from.operand()), lanes);
            load.setZeroingMasking(true);
            code.add(load);
        } else {
            load(to, firstLanes(lanes));
            code.add(
                    Instruction.create(Code.VEX_VMASKMOVPS_YMM_YMM_M256, to.low(bytes), to.low(bytes), from.operand()));
        }
    }

    /** Writes only the first {@code lanes} words. */
    public void store(Mem to, Vec from, int lanes) {
        if (lanes >= target.lanes()) {
            store(to, from);
        } else if (target.avx512()) {
            code.add(tailMasked(
                    Instruction.create(Code.EVEX_VMOVUPS_ZMMM512_K1Z_ZMM, to.operand(), from.low(bytes)), lanes));
        } else {
            try (Vec mask = borrow("mask")) {
                load(mask, firstLanes(lanes));
                code.add(Instruction.create(
                        Code.VEX_VMASKMOVPS_M256_YMM_YMM, to.operand(), mask.low(bytes), from.low(bytes)));
            }
        }
    }

    public void storeFirstLane(Mem to, Vec from) {
        int op = target.avx512() ? Code.EVEX_VMOVSS_M32_K1_XMM : Code.VEX_VMOVSS_M32_XMM;
        code.add(Instruction.create(op, to.operand(), from.low(16)));
    }

    public void storeAsF16(Mem to, Vec from) {
        int op = target.avx512() ? Code.EVEX_VCVTPS2PH_YMMM256_K1Z_ZMM_IMM8_SAE : Code.VEX_VCVTPS2PH_XMMM128_YMM_IMM8;
        code.add(Instruction.create(op, to.operand(), from.low(bytes), ROUND_TO_NEAREST_EVEN));
    }

    /** Needs AVX-512 BF16, and overwrites the register. */
    public void storeAsBf16(Mem to, Vec from) {
        code.add(Instruction.create(Code.EVEX_VCVTNEPS2BF16_YMM_K1Z_ZMMM512B32, from.low(32), from.low(64)));
        code.add(Instruction.create(Code.EVEX_VMOVUPS_YMMM256_K1Z_YMM, to.operand(), from.low(32)));
    }

    /** Stores 32 ints as saturated bytes, in order, and overwrites the registers. */
    public void storeAsBytes(Mem to, Vecs ints) {
        if (target.avx512()) {
            for (int i = 0; i < ints.size(); i++) {
                code.add(Instruction.create(
                        Code.EVEX_VPMOVSDB_XMMM128_K1Z_ZMM,
                        to.plus(16 * i).operand(),
                        ints.get(i).low(64)));
            }
            return;
        }
        Vec packed = ints.get(0);
        emit(VectorOp.VPACKSSDW, packed, packed, ints.get(1));
        emit(VectorOp.VPACKSSDW, ints.get(2), ints.get(2), ints.get(3));
        emit(VectorOp.VPACKSSWB, packed, packed, ints.get(2));
        // Packing works within 16-byte halves, which leaves the words interleaved.
        load(ints.get(1), constant(0, 4, 1, 5, 2, 6, 3, 7));
        emit(VectorOp.VPERMD, packed, ints.get(1), packed);
        store(to, packed);
    }

    /** Combines all lanes in one fixed tree, and leaves the result in every lane. */
    public void reduce(VectorOp op, Vec value) {
        try (Vec swapped = borrow("swapped")) {
            ICRegister to = swapped.low(bytes);
            ICRegister from = value.low(bytes);
            if (target.avx512()) {
                for (int order : new int[] {0b01_00_11_10, 0b10_11_00_01}) {
                    code.add(Instruction.create(
                            Code.EVEX_VSHUFF32X4_ZMM_K1Z_ZMM_ZMMM512B32_IMM8, to, from, from, order));
                    emit(op, value, value, swapped);
                }
            } else {
                code.add(Instruction.create(Code.VEX_VPERM2F128_YMM_YMM_YMMM256_IMM8, to, from, from, 1));
                emit(op, value, value, swapped);
            }
            for (int order : new int[] {0b01_00_11_10, 0b10_11_00_01}) {
                emit(VectorOp.VPERMILPS, swapped, value, order);
                emit(op, value, value, swapped);
            }
        }
    }

    /** AVX-512 only: remembers which bytes are negative, in one of a few numbered places. */
    public void noteSigns(int place, Vec of) {
        code.add(Instruction.create(Code.EVEX_VPMOVB2M_KR_ZMM, new ICRegister(FIRST_SIGN_MASK + place), of.low(64)));
    }

    /** AVX-512 only: negates the bytes that {@link #noteSigns} found negative. */
    public void applySigns(int place, Vec to, Vec zeros) {
        Instruction negate =
                Instruction.create(Code.EVEX_VPSUBB_ZMM_K1Z_ZMM_ZMMM512, to.low(64), zeros.low(64), to.low(64));
        negate.setOpMask(FIRST_SIGN_MASK + place);
        code.add(negate);
    }

    @Override
    public MachineCode finish() {
        // Dirty upper halves would slow the JVM's own SSE code.
        code.add(Instruction.create(Code.VEX_VZEROUPPER));
        return super.finish();
    }

    private Instruction tailMasked(Instruction instruction, int lanes) {
        mov(Gpr.RAX, (1 << lanes) - 1);
        code.add(Instruction.create(Code.VEX_KMOVW_KR_R32, new ICRegister(TAIL_MASK), Gpr.RAX.low32()));
        instruction.setOpMask(TAIL_MASK);
        return instruction;
    }
}
